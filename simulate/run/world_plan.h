// Divides envs and threads among worlds.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "simulate/world/world.h"

namespace kiln {

/// None of this changes a result.
struct RunOptions {
  Backend backend = Backend::cpu;
  int lanes = 0;  ///< 0 takes the widest.
  int envs = 0;   ///< 0 chooses by the scene's size.
  int threads = 1;
  int device = 0;
  StageTimes* times = nullptr;  ///< If set, it must outlive the runner.
  /// An episode that has run this long since its last checkpoint sends one. Zero sends none.
  std::chrono::milliseconds save_interval{0};
};

/// Small scenes get a world for each thread, so that threads never wait for each other. A few large
/// episodes share the threads out among them. On a GPU, each world has a stream and a thread. A
/// world takes a multiple of `side_by_side` envs where it can.
std::vector<WorldOptions> plan_worlds(std::int64_t bodies, std::int64_t episodes,
                                      const RunOptions& options, std::int64_t side_by_side = 1);

}  // namespace kiln

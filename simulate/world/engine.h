#pragma once

#include <array>
#include <memory>
#include <optional>

#include "simulate/backend/batched_copies.h"
#include "simulate/world.h"
#include "simulate/world/stage_list.h"

namespace kiln {

/// A backend's device, and the way that stages run on it.
class Engine {
 public:
  /// Throws MachineError for a backend or width that is not here.
  explicit Engine(const WorldOptions& options);

  DeviceMemory& memory();
  /// The same memory; null where the host's copies are plain ones.
  BatchedCopies* batched_memory() { return batched_ ? &*batched_ : nullptr; }

  /// The same, with nothing held back or read ahead.
  DeviceMemory& plain_memory();

  /// Calls `stages`, with the CPU's threads standing by. Only within it may run() be called.
  void hold_threads(const std::function<void()>& stages) { device().run(stages); }
  void run(StageList list, const Arrays& arrays, std::span<const Range> joint_colours);

  /// `watch` may read the device's memory, so a GPU runs without graphs from now on.
  void after_each_stage(const std::function<void(std::string_view)>& watch);

 private:
  Device& device();
  void run_on_gpu(const StageCall& call);

  ExecutorOptions options_;
  // One of these two is set.
  std::unique_ptr<HostDevice> host_;
  std::unique_ptr<CudaDevice> gpu_;
  std::optional<BatchedCopies> batched_;
  // What the GPU's graphs were captured with. The joints' colours are set only once.
  std::array<std::byte, sizeof(Arrays)> captured_arrays_{};
  std::size_t captured_colours_ = 0;
};

}  // namespace kiln

// What `simulate` and `replay` share before the first step.
#pragma once

#include <string_view>

#include "cli/options.h"
#include "simulate/batch/runner.h"

namespace kiln {

/// --backend, --lanes and --envs.
void declare_run_options(Options& options, RunOptions& run);

std::string_view backend_name(Backend backend);

/// A scene, with everything that is built from it. Its parts refer to each other.
struct PreparedRun {
  explicit PreparedRun(Scene loaded);
  PreparedRun(const PreparedRun&) = delete;
  PreparedRun& operator=(const PreparedRun&) = delete;

  Scene scene;
  SceneModel model;
  RunPlan plan;
  RunHeader header;
};

}  // namespace kiln

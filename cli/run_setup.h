// What `simulate` and `replay` share before the first step.
#pragma once

#include <optional>
#include <string_view>

#include "cli/options.h"
#include "cli/report.h"
#include "simulate/batch/runner.h"

namespace kiln {

/// --backend, --device, --lanes and --envs. `auto` leaves `backend` empty.
void declare_run_options(Options& options, RunOptions& run, std::optional<Backend>& backend);
void declare_device_option(Options& options, int& device);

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

/// What `auto` stands for: a GPU if the run can fill it and it passes the built-in scenes.
Backend automatic_backend(const PreparedRun& run, std::int64_t episodes, int device,
                          Report& report);

}  // namespace kiln

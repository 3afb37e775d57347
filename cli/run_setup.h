// What `simulate` and `replay` share before the first step.
#pragma once

#include <optional>
#include <string_view>

#include "cli/options.h"
#include "cli/report.h"
#include "simulate/run/runner.h"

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

/// Sets and reports the backend, and the plug-ins that keep a run on the host. Without a `wanted`
/// one, choose_backend() decides.
void settle_backend(const PreparedRun& run, std::optional<Backend> wanted, std::int64_t episodes,
                    RunOptions& options, Report& report);

Json plugins_json(const std::vector<PluginNeed>& plugins);

}  // namespace kiln

// --controller, and the checks that go with actions from outside the scene.
#pragma once

#include <memory>
#include <string>

#include "cli/run_setup.h"
#include "io/control/live_decider.h"

namespace kiln {

void declare_controller_options(Options& options, ControllerOptions& controller);

/// Throws InputError unless the scene and the command line agree on having a controller, and if
/// the output is one of the scene's action files.
std::unique_ptr<LiveDecider> start_decider(const PreparedRun& run,
                                           const ControllerOptions& controller,
                                           const std::string& output_path, Report& report);

}  // namespace kiln

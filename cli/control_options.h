// --controller, and the checks that go with actions from outside the scene.
#pragma once

#include "cli/run_setup.h"
#include "controller/live_decider.h"

namespace kiln {

void declare_controller_options(Options& options, ControllerOptions& controller);

/// Throws InputError unless the scene and the command line agree on having a controller.
void start_controller(const PreparedRun& run, const ControllerOptions& controller,
                      LiveDecider& decider);

}  // namespace kiln

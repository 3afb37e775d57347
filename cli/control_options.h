// --controller, and the checks that go with actions from outside the scene.
#pragma once

#include "cli/run_setup.h"
#include "controller/controller_identity.h"
#include "controller/live_decider.h"

namespace kiln {

void declare_controller_options(Options& options, ControllerOptions& controller);

/// Throws InputError unless the scene and the command line agree on having a controller.
void start_controller(const PreparedRun& run, const ControllerOptions& controller,
                      LiveDecider& decider);

/// For a finished run that --resume leaves alone: says how far its controller is known to be the
/// `given` one.
void tell_what_was_compared(const RunHeader& stored,
                            const std::optional<IdentifiedController>& given, Report& report);

}  // namespace kiln

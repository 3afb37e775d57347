#pragma once

#include "cli/run_setup.h"
#include "controller/live_decider.h"
#include "io/recording/run_output.h"

namespace kiln {

/// Runs the episodes that the output lacks, each from its last checkpoint if it may, until they are
/// done or a signal comes.
RunSeconds run_remaining_episodes(const PreparedRun& run, Runner& runner, LiveDecider& decider,
                                  RunOutput& output, Report& report);

}  // namespace kiln

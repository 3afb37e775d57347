#pragma once

#include <string>

#include "cli/run_setup.h"

namespace kiln {

/// Tries the run for a moment, and reports the time and disk that all of it would take. It writes
/// nothing, and warns if the disk of `output_path` lacks the room.
void report_dry_run(const PreparedRun& run, Runner& runner, Decider* decider,
                    const std::string& output_path, double setup_seconds, Report& report);

}  // namespace kiln

#pragma once

#include <string>

#include "cli/report.h"
#include "simulate/run/summary.h"
#include "simulate/scene/scene.h"

namespace kiln {

/// Sets `episodes`, `steps`, `frames`, `status`, `accuracy` and `invalid_episodes`.
void report_outcomes(const Outcomes& outcomes, Report& report);

/// Such as "4 episodes (1 terminated, 3 truncated), 2400 steps, 2404 frames".
std::string outcomes_text(const Outcomes& outcomes);

/// Such as "penetration 0.002 m, joint gap 0 m". Empty if nothing was measured.
std::string worst_errors_text(const Outcomes& outcomes);

void print_invalid_episodes(const Outcomes& outcomes);

/// Prints each of the scene's `expect:` conditions that failed.
void report_expectations(const Scene& scene, const Outcomes& outcomes, Report& report);

}  // namespace kiln

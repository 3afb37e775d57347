#pragma once

#include "simulate/systems/articulation/view.h"

namespace kiln::articulation {

using Executor = ExecutorOf<View>;

inline Items env_blocks(const Executor& run) {
  return Items::fixed(Sizes::padded(run.sizes().envs));
}

void accelerate_robots(Executor& run, const Stages& stages, bool begins_step);
void solve_robots(Executor& run, const Stages& stages, Pass pass, bool ends_substep);
void advance_robots(Executor& run);
/// Where some link is `teleported`, puts all links where their bases and joints say.
void place_moved_robots(Executor& run);

void export_axes(Executor& run);
void import_axes(Executor& run);

/// The robots' part in a step of the adaptive solver.
void exchange_with_solver(Executor& run, Phase phase);

}  // namespace kiln::articulation

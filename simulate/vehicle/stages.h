#pragma once

#include "simulate/rigid/body_pair.h"
#include "simulate/stages.h"

namespace kiln {

/// Sweeps the wheels and reads the inputs, before islands sleep or wake.
void prepare_vehicles(Executor& run);
void solve_wheels(Executor& run, Pass kind, bool ends_substep);
/// After the solver, and before bonds are loaded.
void finish_wheels(Executor& run);
/// After the chassis have moved.
void place_wheels(Executor& run);

}  // namespace kiln

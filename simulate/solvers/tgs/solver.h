#pragma once

#include "simulate/engine/solver.h"

namespace kiln::tgs {

/// Temporal Gauss-Seidel with soft constraints. `pgs` is a schedule of it.
extern const Solver solver;

/// The clock and the gains for `substeps` equal parts of a step.
StepSettings settings_for(const Model& model, std::int32_t substeps);

}  // namespace kiln::tgs

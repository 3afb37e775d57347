#pragma once

#include "simulate/engine/solver.h"

namespace kiln::tgs {

/// The solver types `tgs` and `pgs`, whose cost is fixed.
extern const Solver solver;

}  // namespace kiln::tgs

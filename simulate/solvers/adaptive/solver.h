#pragma once

#include "simulate/engine/solver.h"

namespace kiln::adaptive {

/// `solver.type: auto`. island_step.h has the method.
extern const Solver solver;

}  // namespace kiln::adaptive

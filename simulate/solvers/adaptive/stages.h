#pragma once

#include "simulate/solvers/adaptive/arrays.h"

namespace kiln::adaptive {

using Executor = ExecutorOf<View>;

void choose_pairs(Executor& run, bool repeats);
void publish_results(Executor& run);
void measure_residuals(Executor& run);

}  // namespace kiln::adaptive

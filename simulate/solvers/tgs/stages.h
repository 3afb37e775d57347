#pragma once

#include "simulate/solvers/tgs/arrays.h"

namespace kiln::tgs {

using Executor = ExecutorOf<View>;

void place_articulated_rows(Executor& run);
void place_rows(Executor& run);

void split_overflowing_bodies(Executor& run);
void update_body_copies(Executor& run);
void average_body_copies(Executor& run);

void measure_penetrations(Executor& run);

void publish_impulses(Executor& run);
void measure_residuals(Executor& run);

}  // namespace kiln::tgs

#pragma once

#include "simulate/solvers/tgs/arrays.h"

namespace kiln::tgs {

using Executor = ExecutorOf<View>;

void place_articulated_rows(Executor& run);
void place_rows(Executor& run);

void split_overflowing_bodies(Executor& run);
void update_body_copies(Executor& run);
void average_body_copies(Executor& run);

template <class Kernel>
void pass_over_contacts(Executor& run, const Kernel& kernel) {
  run.when(RowCounter::overflows, [&] {
    update_body_copies(run);
    run.for_each_wide(run.between(RowCounter::overflow_rows, RowCounter::all_rows), kernel);
    average_body_copies(run);
  });
  run.for_each_wide_in_turn(RowCounter::colour_rows, colour_count, kernel);
}

void prepare_impacts(Executor& run);
void resolve_impacts(Executor& run, const Stages& stages);

void measure_penetrations(Executor& run);

void publish_impulses(Executor& run);
void measure_residuals(Executor& run);

}  // namespace kiln::tgs

// The schedule of the solver. `tgs` takes many sub-steps of one pass; `pgs` one of many passes.
#include "simulate/deformable/stages.h"
#include "simulate/destruction/live.h"
#include "simulate/plugin/hooks.h"
#include "simulate/rigid/body_kernels.h"
#include "simulate/rigid/contact_solver.h"
#include "simulate/rigid/joint_solver.h"
#include "simulate/stages.h"
#include "simulate/vehicle/stages.h"

namespace kiln {
namespace {

template <Pass Kind>
void pass_over_constraints(Executor& run, std::span<const Range> joint_colours,
                           bool ends_substep = false) {
  if constexpr (Kind != Pass::bounce) {
    solve_wheels(run, Kind, ends_substep);
    for (const Range colour : joint_colours) {
      run.for_each_wide(Items::fixed(colour), SolveJoints<Kind>{ends_substep});
    }
    KILN_ON_HOST(solve_plugin_joints(run, Kind, ends_substep));
  }
  solve_robots(run, Kind, ends_substep);
  run.when(Counter::crowded, [&] {
    share_out_crowded_bodies(run);
    run.for_each_wide(Items::between(Counter::crowded_rows, Counter::all_rows),
                      SolveContacts<Kind>{ends_substep});
    average_crowded_bodies(run);
  });
  for (std::int32_t colour = 0; colour < colour_count; ++colour) {
    const std::int32_t rows = Counter::colour_rows + colour;
    run.for_each_wide(Items::between(rows, rows + 1), SolveContacts<Kind>{ends_substep});
  }
}

/// The rows of robots' links come before those of the first colour.
template <class Kernel>
void for_each_row(Executor& run, const Kernel& kernel) {
  if (has_robots(run)) run.for_each_wide(Items::counted(Counter::colour_rows), kernel);
  run.for_each_wide_in_parts(Counter::colour_rows, colour_count + 1, kernel);
}

void take_substep(Executor& run, std::span<const Range> joint_colours, bool begins_step) {
  const StepSettings& settings = run.data().settings;
  const Items bodies = live_slots(run);
  run.for_each_wide(bodies, IntegrateVelocities{});
  accelerate_robots(run, begins_step);
  advance_deformables(run);
  if (begins_step) pass_over_constraints<Pass::warm_start>(run, joint_colours);
  for (std::int32_t pass = 0; pass < settings.solve_passes; ++pass) {
    pass_over_constraints<Pass::solve>(run, joint_colours);
  }
  run.for_each_wide(bodies, IntegratePositions{});
  advance_robots(run);
  for (std::int32_t pass = 1; pass <= settings.relax_passes; ++pass) {
    pass_over_constraints<Pass::relax>(run, joint_colours, pass == settings.relax_passes);
  }
}

KILN_HOST_DEVICE void count_substep(const Arrays& w, std::int32_t /*item*/) {
  w.counters[Counter::more_substeps] = ++w.counters[Counter::substep] < w.settings.substeps ? 1 : 0;
}

}  // namespace

void solve(Executor& run, std::span<const Range> joint_colours) {
  for_each_row(run, PrepareContacts{});
  take_substep(run, joint_colours, true);
  if (has_deformables(run)) {
    // They may take hundreds, which a GPU's graph holds as one loop.
    run.once<count_substep>();
    run.repeat_while(Counter::more_substeps, [&] {
      take_substep(run, joint_colours, false);
      run.once<count_substep>();
    });
  } else {
    for (std::int32_t substep = 1; substep < run.data().settings.substeps; ++substep) {
      take_substep(run, joint_colours, false);
    }
  }
  run.when(Counter::bouncy, [&] { pass_over_constraints<Pass::bounce>(run, joint_colours); });
  for_each_row(run, KeepContactImpulses{});
}

}  // namespace kiln

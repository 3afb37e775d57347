// The adaptive solver's part in each phase. Each island is one item.
#include "simulate/solvers/adaptive/stages.h"
#include "simulate/engine/method_choice.h"
#include "simulate/engine/placement.h"
#include "simulate/solvers/adaptive/island_step.h"

namespace kiln::adaptive {

namespace {

KILN_HOST_DEVICE void place_pair_work(const View& w, std::int32_t index) {
  const Range own = w.island_list[index].contacts;
  for (std::int32_t i = own.first; i < own.end(); ++i) {
    const std::int32_t slot = w.island_contacts[i];
    std::int32_t& place = w.pair_work.places[slot];
    if (!w.sizes.features.mixes_methods) place = slot + 1;
    if (place == 0) place = atomic_add(w.counters[Counter::direct_contacts], 1) + 1;
  }
}

KILN_HOST_DEVICE void step_island(const View& w, std::int32_t index) {
  // The host makes room, and runs this stage again.
  if (w.counters[Counter::direct_contacts] > w.sizes.direct_contacts) return;
  const Island island = w.island_list[index];
  const Span<const std::int32_t> bodies{w.island_bodies.data + island.bodies.first,
                                        island.bodies.count};
  bool is_solved = true;
  for (const std::int32_t slot : bodies) is_solved = is_solved && w.solved[slot] != 0;
  if (is_solved) return;
  for (const std::int32_t slot : bodies) {
    w.solved[slot] = 1;
    w.island_errors[slot] = {};
  }
  const std::int64_t first_block =
      std::int64_t{blocks_per_constraint} * (island.contacts.first + island.joints.first);
  const std::int32_t blocks = blocks_per_constraint * (island.contacts.count + island.joints.count);
  IslandSolve s{.w = w,
                .env = w.sizes.env_of(bodies[0], w.sizes.bodies),
                .bodies = bodies,
                .pairs = {w.island_contacts.data + island.contacts.first, island.contacts.count},
                .joints = {w.island_joints.data + island.joints.first, island.joints.count},
                .rows = w.rows.data + std::int64_t{rows_per_pair} * island.contacts.first +
                        std::int64_t{lockable_coordinates} * island.joints.first +
                        std::int64_t{rows_per_axis} * island.first_axis,
                .blocks = {w.factor_blocks.data + first_block, blocks},
                .neighbours = {w.neighbours.data + 2 * first_block, 2 * blocks},
                .order = w.elimination_order.data + island.bodies.first,
                .errors = w.island_errors[bodies[0]]};
  s.may_be_iterative = w.sizes.features.mixes_methods && bodies.size >= least_iterative_bodies &&
                       w.island_surveys[w.island_roots[bodies[0]]].needs.direct == 0;
  // Friction can wedge tangled links, and a sub-step that frees them may then gain energy.
  constexpr double most_parts = 512;
  bool gives_up = false;
  for (double parts = 1; parts <= most_parts; parts *= 8) {
    IslandSolve attempt = s;
    attempt.errors = {};
    advance_island(attempt, w.settings.dt / parts);
    gives_up = attempt.gives_up();
    if (gives_up || w.nodes[bodies[0]].miss != gained_energy) break;
  }
  if (gives_up) {
    // The step's repeat finds the islands again, and makes this one iterative.
    for (const std::int32_t slot : bodies) note_need(w, slot, &MethodNeeds::is_dense);
    return atomic_set(w.counters[Counter::widened], 1);
  }
  for (const std::int32_t slot : bodies)
    widen_margins(w, slot, static_cast<float>(w.nodes[slot].travel),
                  static_cast<float>(w.nodes[slot].turn));
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  switch (call.phase) {
    case Phase::narrow_phase:
      return choose_pairs(run, call.repeats);
    case Phase::solve:
      run.for_each<place_pair_work>(run.counted(Counter::islands), Cost::light);
      return run.for_each<step_island>(run.counted(Counter::islands), Cost::huge);
    case Phase::publish:
      return publish_results(run);
    case Phase::request:
      if (static_cast<SolverRequest>(call.request) == SolverRequest::measure_residuals)
        measure_residuals(run);
      return;
    default:
      return;
  }
}

}  // namespace kiln::adaptive

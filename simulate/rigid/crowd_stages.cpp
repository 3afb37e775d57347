// Contacts that found no free colour run all at once, each on its own copy of its bodies.
//
// A body with n such contacts is split into n copies of 1/n of its mass, whose velocities are
// averaged after each pass, in the order of the contacts' keys. Tonge, Benevolenski and Voroshilov
// 2012, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation".
#include "core/sort.h"
#include "simulate/destruction/live.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

Items crowded_rows() { return Items::between(Counter::crowded_rows, Counter::all_rows); }

KILN_HOST_DEVICE void clear_crowd(const Arrays& w, std::int32_t body) { w.crowds[body] = {}; }

KILN_HOST_DEVICE void count_crowd(const Arrays& w, std::int32_t row) {
  const RowEnds& ends = w.row_ends[row];
  if (is_writable(ends.body_a)) atomic_add(w.crowds[ends.body_a].count, 1);
  if (is_writable(ends.body_b)) atomic_add(w.crowds[ends.body_b].count, 1);
}

KILN_HOST_DEVICE void reserve_crowd(const Arrays& w, std::int32_t body) {
  Range& crowd = w.crowds[body];
  if (crowd.count == 0) return;
  crowd = {atomic_add(w.counters[Counter::crowd_entries], crowd.count), 0};
  w.crowded_bodies[atomic_add(w.counters[Counter::crowded_bodies], 1)] = body;
}

KILN_HOST_DEVICE void fill_crowd(const Arrays& w, std::int32_t row) {
  const RowEnds& ends = w.row_ends[row];
  for (std::int32_t is_b = 0; is_b < 2; ++is_b) {
    const BodyEnd body = is_b != 0 ? ends.body_b : ends.body_a;
    if (!is_writable(body)) continue;
    Range& crowd = w.crowds[body];
    w.crowd_entries[crowd.first + atomic_add(crowd.count, 1)] = {
        contact_key(w, w.contacts[ends.contact]), row, is_b};
  }
}

KILN_HOST_DEVICE void split_crowded_body(const Arrays& w, std::int32_t item) {
  const std::int32_t body = w.crowded_bodies[item];
  const Range crowd = w.crowds[body];
  sort_by_key(
      crowd.count, [&](std::int32_t i) -> auto& { return w.crowd_entries[crowd.first + i]; },
      [](const CrowdEntry& entry) { return entry.key; });
  SolverBody<float> share = w.solver_bodies[body];
  share.inverse_mass = share.inverse_mass * static_cast<float>(crowd.count);
  share.inverse_inertia = share.inverse_inertia * static_cast<float>(crowd.count);
  for (std::int32_t i = crowd.first; i < crowd.end(); ++i) {
    const std::int32_t copy = w.sizes.body_slots() + i;
    RowEnds& ends = w.row_ends[w.crowd_entries[i].row];
    (w.crowd_entries[i].is_b != 0 ? ends.body_b : ends.body_a) = copy;
    w.solver_bodies[copy] = share;
  }
}

KILN_HOST_DEVICE void share_out_body(const Arrays& w, std::int32_t item) {
  const std::int32_t body = w.crowded_bodies[item];
  for (std::int32_t i = w.crowds[body].first; i < w.crowds[body].end(); ++i) {
    const std::int32_t copy = w.sizes.body_slots() + i;
    w.solver_bodies[copy].linear = w.solver_bodies[body].linear;
    w.solver_bodies[copy].angular = w.solver_bodies[body].angular;
    w.travels[copy] = w.travels[body];
  }
}

KILN_HOST_DEVICE void average_body(const Arrays& w, std::int32_t item) {
  const Range crowd = w.crowds[w.crowded_bodies[item]];
  SolverBody<float>& body = w.solver_bodies[w.crowded_bodies[item]];
  Vec3f linear{};
  Vec3f angular{};
  for (std::int32_t i = crowd.first; i < crowd.end(); ++i) {
    const SolverBody<float>& copy = w.solver_bodies[w.sizes.body_slots() + i];
    linear += copy.linear - body.linear;
    angular += copy.angular - body.angular;
  }
  body.linear += linear / static_cast<float>(crowd.count);
  body.angular += angular / static_cast<float>(crowd.count);
}

}  // namespace

void list_crowds(Executor& run) {
  run.when(Counter::crowded, [&] {
    for_each_live_body<clear_crowd>(run, Cost::tiny);
    run.for_each<count_crowd>(crowded_rows(), Cost::tiny);
    for_each_live_body<reserve_crowd>(run, Cost::tiny);
    run.for_each<fill_crowd>(crowded_rows(), Cost::tiny);
    run.for_each<split_crowded_body>(Items::counted(Counter::crowded_bodies), Cost::heavy);
  });
}

void share_out_crowded_bodies(Executor& run) {
  run.for_each<share_out_body>(Items::counted(Counter::crowded_bodies), Cost::light);
}

void average_crowded_bodies(Executor& run) {
  run.for_each<average_body>(Items::counted(Counter::crowded_bodies), Cost::light);
}

}  // namespace kiln

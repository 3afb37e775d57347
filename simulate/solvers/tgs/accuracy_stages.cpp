// Raises each episode's worst penetration. An overlap that the scene started with is no error.
#include "simulate/engine/error_bounds.h"
#include "simulate/solvers/tgs/stages.h"

namespace kiln::tgs {

namespace {

/// Whether something other than the solver put the body where it is.
KILN_INLINE bool was_put_in_place(const View& w, std::int32_t env, std::int32_t slot) {
  return w.bodies[slot].rebuilt != 0 || is_mover(w, slot - env * w.sizes.bodies);
}

KILN_HOST_DEVICE void measure_row_penetration(const View& w, std::int32_t row) {
  const RowEnds& ends = w.row_ends[row];
  if (ends.contact < 0) return;
  const ContactRows& rows = w.contact_rows[row / block_lanes];
  const BlockAccess<float> at{row % block_lanes};
  const Vec3f delta = at(rows.delta);
  float start_depth = 0;
  float end_depth = 0;
  for (int i = 0; i < ends.points; ++i) {
    const PointRows& point = rows.points[i];
    const float change = delta.x + at(point.lever_1) * delta.y + at(point.lever_2) * delta.z;
    start_depth = max(start_depth, -at(point.separation));
    end_depth = max(end_depth, -(at(point.separation) + change));
  }
  // The start is the end of the step before, in which the pair may have had no contact.
  const float depth = max(start_depth, end_depth);
  Contact& contact = w.contacts[ends.contact];
  float& initial = contact.impulses.initial_penetration;
  if (!(depth > 0)) {
    initial = 0;
    return;
  }

  const std::int32_t env = w.sizes.env_of(contact.collider_a, w.sizes.colliders);
  const std::int32_t a = slot_of(w.contact_edges[ends.contact].body_a);
  const std::int32_t b = slot_of(w.contact_edges[ends.contact].body_b);
  if (w.envs[env].step == 0 || was_put_in_place(w, env, a) || was_put_in_place(w, env, b)) {
    initial = start_depth;
  }
  const float bound = lasting_error_bound(w, a, b);
  WorstErrors& worst = w.worst_errors[env];
  note_passing_error(worst, worst.penetration, depth - initial, bound);
  // The depth at the end is an estimate, so the next step's start must still be covered.
  initial = remaining_initial_error(initial, depth, bound);
}

}  // namespace

void measure_penetrations(Executor& run) {
  run.for_each<measure_row_penetration>(solved_contacts(run), Cost::light);
}

}  // namespace kiln::tgs

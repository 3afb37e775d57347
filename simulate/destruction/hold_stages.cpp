// Takes back the part of a blow that a broken island could not bear.
//
// The solver stopped the island as a whole. So it, and all that took part in the blow, are *held*:
// they go only as far as the first touch, and keep one share of the step's change of velocity. In
// the next step the pieces meet the obstacle themselves. Both ends of each contact keep the same
// impulse, and each body moves along its own velocity, which keeps linear and angular momentum.
#include "simulate/destruction/blows.h"
#include "simulate/destruction/contact_lists.h"
#include "simulate/destruction/loads.h"
#include "simulate/rigid/keyframes.h"

namespace kiln {
namespace {

KILN_INLINE std::int32_t kept_by(const Arrays& w, BodyEnd end) {
  return atomic_load(w.kept_impulse[slot_of(end)].scaled);
}

KILN_INLINE bool is_held(const Arrays& w, BodyEnd end) {
  return is_writable(end) && kept_by(w, end) < SharedFraction::one;
}

KILN_INLINE std::int32_t travel_share(const Arrays& w, std::int32_t slot) {
  return w.free_travel[slot].scaled;
}

/// A link stays where its joints put it.
KILN_INLINE void pass_share(const Arrays& w, Span<SharedFraction> shares, BodyEnd from,
                            BodyEnd to) {
  if (!is_writable(to) || w.columns[to].articulated) return;
  lower_value(w, shares[to].scaled, former_value(w, from));
}

KILN_INLINE bool has_given_way(const Arrays& w, std::int32_t slot) {
  const std::int32_t owner = destructible_of(w, slot / w.sizes.bodies, slot % w.sizes.bodies);
  return owner >= 0 && (w.destructible_work[owner].broke | w.destructible_work[owner].split) != 0 &&
         w.island_work[slot].carried_share < 1;
}

KILN_HOST_DEVICE void hold_by_contact(const Arrays& w, std::int32_t row) {
  if (w.row_ends[row].contact < 0) return;
  const Contact& contact = w.contacts[w.row_ends[row].contact];
  const Link link = w.links[w.row_ends[row].contact];
  const RowResult result(w, row);
  for (int side = 0; side < 2; ++side) {
    const BodyEnd from = side == 0 ? link.body_a : link.body_b;
    const BodyEnd to = side == 0 ? link.body_b : link.body_a;
    if (!is_writable(to) || former_value(w, from) >= former_value(w, to)) continue;
    const float approach =
        dot(w.travels[to].linear, result.frame.normal) * (side == 0 ? -1.0F : 1.0F);
    const bool would_run_in = approach > max(result.first_gap(0), 0.0F) + 0.25F * contact.size;
    if (would_run_in || is_hard_push(w, link, result.push.x) ||
        (has_given_way(w, slot_of(from)) && is_closing_fast(w, link, result))) {
      pass_share(w, w.kept_impulse, from, to);
    }
  }
}

KILN_HOST_DEVICE void share_by_joint(const Arrays& w, std::int32_t joint, bool of_travel) {
  const JointWork& work = w.joint_work[joint];
  if (is_idle(work)) return;
  const Span<SharedFraction> shares = of_travel ? w.free_travel : w.kept_impulse;
  if (is_held(w, work.body_a)) pass_share(w, shares, work.body_a, work.body_b);
  if (is_held(w, work.body_b)) pass_share(w, shares, work.body_b, work.body_a);
}

/// For a held body, Arrays::free_travel is the share of the step before its blow begins.
KILN_HOST_DEVICE void find_first_touch(const Arrays& w, std::int32_t row) {
  if (w.row_ends[row].contact < 0) return;
  const Link link = w.links[w.row_ends[row].contact];
  if (!is_held(w, link.body_a) && !is_held(w, link.body_b)) return;
  const RowResult result(w, row);
  const Vec3f opening = first_opening(w, link, result);
  for (int i = 0; i < link.points; ++i) {
    const float closing = -dot(result.lever(i), opening);
    if (!(closing > impact_speed)) continue;
    const float time = result.first_gap(i) / (closing * static_cast<float>(w.settings.dt));
    if (is_held(w, link.body_a)) w.free_travel[link.body_a].lower_to(time);
    if (is_held(w, link.body_b)) w.free_travel[link.body_b].lower_to(time);
  }
  atomic_set(w.counters[Counter::still_sparing], 1);
}

KILN_HOST_DEVICE void share_first_touch(const Arrays& w, std::int32_t row) {
  if (w.row_ends[row].contact < 0) return;
  const Link link = w.links[w.row_ends[row].contact];
  if (!is_held(w, link.body_a) || !is_held(w, link.body_b)) return;
  pass_share(w, w.free_travel, link.body_a, link.body_b);
  pass_share(w, w.free_travel, link.body_b, link.body_a);
}

/// A contact with a moving body outside the blow keeps all its impulse.
KILN_INLINE float kept_by_contact(const Arrays& w, const Link& link) {
  const BodyEnd own = max(link.body_a, link.body_b);
  const BodyEnd other = min(link.body_a, link.body_b);
  return is_writable(other) && kept_by(w, other) != kept_by(w, own) ? 1
                                                                    : w.kept_impulse[own].value();
}

KILN_HOST_DEVICE void hold_body(const Arrays& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  if (body.type != BodyType::dynamic || !is_held(w, slot)) return;
  Screw outside{};
  for (const CrowdEntry& entry : sorted_contacts(w, slot)) {
    const ContactEnd end(w, entry);
    if (kept_by_contact(w, end.link) == 1)
      outside = outside + levered(end.impulse(), to_double(end.arm));
  }
  const Motion<float>& motion = body.motion;
  const float kept = w.kept_impulse[slot].value();
  SolverBody<float>& solved = w.solver_bodies[slot];
  const auto blend = [&](const Vec3f& first, const Vec3f& last, const Vec3f& whole) {
    return first + (last - first) * kept + whole * (1 - kept);
  };
  solved.linear =
      blend(motion.velocity, solved.linear, scaled(solved.inverse_mass, to_float(outside.linear)));
  solved.angular = blend(motion.angular_velocity, solved.angular,
                         solved.inverse_inertia * to_float(outside.angular));

  const float time = w.free_travel[slot].value() * static_cast<float>(w.settings.dt);
  w.free_travel[slot].reset();
  w.travels[slot] = {motion.velocity * time, motion.angular_velocity * time, {}};
  const Quatd turn = from_rotation_vector(to_double(w.travels[slot].angular));
  w.orientations[slot] = to_float(normalized(turn * to_double(motion.orientation)));
  if (body.flight.inertia_shape.xx > 0) {
    const Vec3f momentum = rotated(body.inertia, to_matrix(motion.orientation)) * solved.angular;
    solved.angular = world_inverse_inertia(body.response, w.orientations[slot]) * momentum;
  }
}

/// So that recordings, sensors and the next warm start see what was kept.
KILN_HOST_DEVICE void take_back_impulse(const Arrays& w, std::int32_t row) {
  const RowEnds& ends = w.row_ends[row];
  if (ends.contact < 0) return;
  const float kept = kept_by_contact(w, w.links[ends.contact]);
  if (kept == 1) return;
  ContactRows& rows = w.contact_rows[row / block_lanes];
  const BlockAccess<float> at{row % block_lanes};
  for (int i = 0; i < ends.points; ++i)
    at.store(rows.points[i].total, at(rows.points[i].total) * kept);
  at.store(rows.total_grip, at(rows.total_grip) * kept);
  w.contacts[ends.contact].impulses = {};
}

KILN_INLINE bool is_held_and_loose(const Arrays& w, std::int32_t slot) {
  return is_held(w, end_of(w, slot));
}

}  // namespace

void hold_blows(Executor& run) {
  spread_among_bodies<kept_by>(run, [&] {
    run.for_each<hold_by_contact>(all_rows(), Cost::light);
    run.for_each<share_by_joint>(all_joints(run), Cost::tiny, false);
  });
  run.when(Counter::breaks, [&] { run.for_each<find_first_touch>(all_rows(), Cost::light); });
  spread_among_bodies<travel_share>(run, [&] {
    run.for_each<share_first_touch>(all_rows(), Cost::tiny);
    run.for_each<share_by_joint>(all_joints(run), Cost::tiny, true);
  });
  run.when(Counter::breaks, [&] {
    list_contacts<is_held_and_loose>(run);
    for_each_live_body<hold_body>(run, Cost::light);
    run.for_each<take_back_impulse>(all_rows(), Cost::tiny);
  });
}

}  // namespace kiln

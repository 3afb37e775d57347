// Impact rollback: takes back the part of an impact that a broken island could not bear.
//
// The solver stopped the island as one rigid body. So the island, and every body that took part in
// the impact, is *rolled back*: it advances only to the time of impact, and keeps a fraction of the
// step's change of velocity.
//
//   x = x_0 + v_0 t,   v = v_0 + k (v_1 - v_0) + (1 - k) M^-1 P
//
// v_0 and v_1 are the body's twists before and after the solve, M its mass matrix, t the time of
// impact [s], k the least fraction that an island in the impact bore, and P the impulse of its
// contacts with bodies outside the impact, which is kept whole. Frame: the world's.
//
// In the next step the pieces meet the obstacle themselves. Both ends of each contact keep the same
// impulse, and each body moves along its own velocity, which conserves linear and angular momentum.
#include "simulate/engine/impulse.h"
#include "simulate/engine/keyframes.h"
#include "simulate/systems/destruction/contact_lists.h"
#include "simulate/systems/destruction/impacts.h"

namespace kiln::destruction {
namespace {

KILN_INLINE std::int32_t kept_fraction_at(const Arrays& w, BodyEnd end) {
  return atomic_load(w.kept_fractions[slot_of(end)].scaled);
}

KILN_INLINE bool is_rolled_back(const Arrays& w, BodyEnd end) {
  return is_writable(end) && kept_fraction_at(w, end) < SharedFraction::one;
}

KILN_INLINE std::int32_t time_of_impact_at(const Motions& w, std::int32_t slot) {
  return w.time_of_impact[slot].scaled;
}

/// Lowers the fraction of `to` to that of `from`. Articulation links are never rolled back.
KILN_INLINE void propagate_fraction(const View& w, Span<SharedFraction> fractions, BodyEnd from,
                                    BodyEnd to) {
  if (!is_writable(to) || w.body_params[to].articulated) return;
  lower_value(w, fractions[to].scaled, previous_value(w, from));
}

KILN_INLINE bool has_broken(const View& w, std::int32_t slot) {
  const std::int32_t assembly = assembly_at(w, slot / w.sizes.bodies, slot % w.sizes.bodies);
  return assembly >= 0 &&
         (w.destructible_work[assembly].broke | w.destructible_work[assembly].split) != 0 &&
         w.island_work[slot].borne_fraction < 1;
}

/// A contact passes a rollback on if it carried the impact, or if the other body would otherwise
/// penetrate the one that is rolled back.
KILN_HOST_DEVICE void propagate_rollback(const View& w, std::int32_t solved) {
  if (w.contact_impulses[solved].contact < 0) return;
  const Contact& contact = w.contacts[w.contact_impulses[solved].contact];
  const ContactEdge edge = w.contact_edges[w.contact_impulses[solved].contact];
  const ContactImpulse& result = w.contact_impulses[solved];
  for (int side = 0; side < 2; ++side) {
    const BodyEnd from = side == 0 ? edge.body_a : edge.body_b;
    const BodyEnd to = side == 0 ? edge.body_b : edge.body_a;
    if (!is_writable(to) || previous_value(w, from) >= previous_value(w, to)) continue;
    const float approach =
        dot(w.delta_poses[to].linear, result.frame.normal) * (side == 0 ? -1.0F : 1.0F);
    const bool would_penetrate =
        approach > max(result.points[0].initial_separation, 0.0F) + 0.25F * contact.size;
    if (would_penetrate || transmits_impact(w, edge, result.normal.x) ||
        (has_broken(w, slot_of(from)) && is_closing_fast(w, edge, result))) {
      propagate_fraction(w, w.kept_fractions, from, to);
    }
  }
}

/// Passes on the time of impact if `of_time`, and otherwise the kept fraction.
KILN_HOST_DEVICE void propagate_by_joint(const View& w, std::int32_t joint, bool of_time) {
  const joints::JointWork& work = w.joint_work[joint];
  if (is_idle(work)) return;
  const Span<SharedFraction> fractions = of_time ? w.time_of_impact : w.kept_fractions;
  if (is_rolled_back(w, work.body_a)) propagate_fraction(w, fractions, work.body_a, work.body_b);
  if (is_rolled_back(w, work.body_b)) propagate_fraction(w, fractions, work.body_b, work.body_a);
}

/// Lowers the `time_of_impact` of a rolled-back body to the fraction of the step at which this
/// contact closes.
KILN_HOST_DEVICE void find_rollback_time_of_impact(const View& w, std::int32_t solved) {
  if (w.contact_impulses[solved].contact < 0) return;
  const ContactEdge edge = w.contact_edges[w.contact_impulses[solved].contact];
  if (!is_rolled_back(w, edge.body_a) && !is_rolled_back(w, edge.body_b)) return;
  const ContactImpulse& result = w.contact_impulses[solved];
  const Vec3f relative_velocity = initial_relative_velocity(w, edge, result);
  for (int i = 0; i < edge.points; ++i) {
    const float closing = -dot(result.lever(i), relative_velocity);
    if (!(closing > impact_speed)) continue;
    const float time =
        result.points[i].initial_separation / (closing * static_cast<float>(w.settings.dt));
    if (is_rolled_back(w, edge.body_a)) w.time_of_impact[edge.body_a].lower_to(time);
    if (is_rolled_back(w, edge.body_b)) w.time_of_impact[edge.body_b].lower_to(time);
  }
  atomic_set(w.break_counters[BreakCounter::propagating], 1);
}

KILN_HOST_DEVICE void propagate_time_of_impact(const View& w, std::int32_t solved) {
  if (w.contact_impulses[solved].contact < 0) return;
  const ContactEdge edge = w.contact_edges[w.contact_impulses[solved].contact];
  if (!is_rolled_back(w, edge.body_a) || !is_rolled_back(w, edge.body_b)) return;
  propagate_fraction(w, w.time_of_impact, edge.body_a, edge.body_b);
  propagate_fraction(w, w.time_of_impact, edge.body_b, edge.body_a);
}

/// The fraction of its impulse that a contact keeps: all, with a moving body outside the impact.
KILN_INLINE float kept_by_contact(const Arrays& w, const ContactEdge& edge) {
  const BodyEnd own = max(edge.body_a, edge.body_b);
  const BodyEnd other = min(edge.body_a, edge.body_b);
  return is_writable(other) && kept_fraction_at(w, other) != kept_fraction_at(w, own)
             ? 1
             : w.kept_fractions[own].value();
}

KILN_HOST_DEVICE void roll_back_body(const View& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  if (body.type != BodyType::dynamic || !is_rolled_back(w, slot)) return;
  Wrench outside{};
  for (const ListedContact& entry : sorted_contacts(w, slot)) {
    const ContactEnd end(w, entry);
    if (kept_by_contact(w, end.edge) == 1)
      outside = outside + shift_wrench(end.impulse(), to_double(end.arm));
  }
  const Motion<float>& motion = body.motion;
  const float kept = w.kept_fractions[slot].value();
  SolverBody<float>& solved = w.solver_bodies[slot];
  const auto blend = [&](const Vec3f& first, const Vec3f& last, const Vec3f& whole) {
    return first + (last - first) * kept + whole * (1 - kept);
  };
  solved.linear =
      blend(motion.velocity, solved.linear, scaled(solved.inverse_mass, to_float(outside.linear)));
  solved.angular = blend(motion.angular_velocity, solved.angular,
                         solved.inverse_inertia * to_float(outside.angular));

  const float time = w.time_of_impact[slot].value() * static_cast<float>(w.settings.dt);
  w.time_of_impact[slot].reset();
  w.delta_poses[slot] = {motion.velocity * time, motion.angular_velocity * time, {}};
  const Quatd turn = from_rotation_vector(to_double(w.delta_poses[slot].angular));
  w.orientations[slot] = to_float(normalized(turn * to_double(motion.orientation)));
  if (body.free_motion.inertia_shape.xx > 0) {
    const Vec3f momentum = rotated(body.inertia, to_matrix(motion.orientation)) * solved.angular;
    solved.angular = world_inverse_inertia(body.response, w.orientations[slot]) * momentum;
  }
}

/// Scales a contact's impulse, so that recordings and sensors see what was kept, and clears its
/// warm start.
KILN_HOST_DEVICE void roll_back_contact(const View& w, std::int32_t solved) {
  ContactImpulse& result = w.contact_impulses[solved];
  if (result.contact < 0) return;
  const float kept = kept_by_contact(w, w.contact_edges[result.contact]);
  if (kept == 1) return;
  for (int i = 0; i < result.count; ++i) result.points[i].impulse *= kept;
  result.sum_points();
  result.friction = result.friction * kept;
  w.contacts[result.contact].impulses = {};
}

KILN_INLINE bool is_slot_rolled_back(const View& w, std::int32_t slot) {
  return is_rolled_back(w, end_of(w, slot));
}

}  // namespace

void roll_back_impacts(Executor& run) {
  propagate_minimum<kept_fraction_at>(run, [&] {
    run.for_each<propagate_rollback>(solved_contacts(run), Cost::light);
    run.for_each<propagate_by_joint>(joints::all_joints(run), Cost::tiny, false);
  });
  run.when(BreakCounter::breaks,
           [&] { run.for_each<find_rollback_time_of_impact>(solved_contacts(run), Cost::light); });
  propagate_minimum<time_of_impact_at>(run, [&] {
    run.for_each<propagate_time_of_impact>(solved_contacts(run), Cost::tiny);
    run.for_each<propagate_by_joint>(joints::all_joints(run), Cost::tiny, true);
  });
  run.when(BreakCounter::breaks, [&] {
    list_contacts<is_slot_rolled_back>(run);
    for_each_active_body<roll_back_body>(run, Cost::light);
    run.for_each<roll_back_contact>(solved_contacts(run), Cost::tiny);
  });
}

}  // namespace kiln::destruction

// Turns what contacts and joints did in this step into loads on chunks.
#include <bit>

#include "simulate/destruction/bed.h"
#include "simulate/destruction/blows.h"
#include "simulate/destruction/loads.h"

namespace kiln {
namespace {

/// The impulse of the hardest impact that reaches a body. Its bits are kept negated, so that the
/// largest is an integer minimum.
KILN_INLINE float blow_on(const Arrays& w, BodyEnd end) {
  return is_writable(end) ? std::bit_cast<float>(-former_value(w, end)) : 0;
}

KILN_HOST_DEVICE void forget_blow(const Arrays& w, std::int32_t slot) {
  w.island_work[slot].blow = 0;
  atomic_set(w.counters[Counter::still_sparing], 1);
}

KILN_INLINE std::int32_t blow_bits(const Arrays& w, std::int32_t slot) {
  return w.island_work[slot].blow;
}

/// The part of a contact's impulse that is an impact: its own, or one that it passes on.
KILN_INLINE float blow_through(const Arrays& w, const Link& link, const RowResult& result) {
  if (!(result.push.x > 0)) return 0;
  if (is_closing_fast(w, link, result)) return result.push.x;
  const float passed = min(result.push.x, max(blow_on(w, link.body_a), blow_on(w, link.body_b)));
  return is_hard_push(w, link, passed) ? passed : 0;
}

/// A loose piece that is struck strikes what it leans on.
KILN_HOST_DEVICE void pass_on_blow(const Arrays& w, std::int32_t row) {
  if (w.row_ends[row].contact < 0) return;
  const Link link = w.links[w.row_ends[row].contact];
  const float blow = blow_through(w, link, RowResult(w, row));
  for (int side = 0; side < 2; ++side) {
    const BodyEnd end = side == 0 ? link.body_a : link.body_b;
    if (is_writable(end))
      lower_value(w, w.island_work[end].blow, -std::bit_cast<std::int32_t>(blow));
  }
}

KILN_INLINE bool is_island(const Arrays& w, std::int32_t slot) { return w.chunk_owners[slot] != 0; }

/// An impact that begins in the last sub-step is finished in the next step. Returns the whole
/// impulse over that of this step, from how much of the closing speed is gone.
KILN_HOST_DEVICE double whole_impact_factor(const Arrays& w, Span<CrowdEntry> entries) {
  constexpr double least_part = 0.01;
  double first_closing = 0;
  double last_closing = 0;
  for (const CrowdEntry& entry : entries) {
    const ContactEnd end(w, entry);
    const RowResult& result = end.result;
    const std::int32_t a = slot_of(end.link.body_a);
    const std::int32_t b = slot_of(end.link.body_b);
    if (w.columns[a].articulated || w.columns[b].articulated) return 1;
    for (int i = 0; i < end.link.points; ++i) {
      if (result.point_impulse(i) > result.at(result.rows.points[i].impulse)) return 1;
    }
    first_closing -= dot(first_opening(w, end.link, result), result.push);
    last_closing -= dot(result.frame.opening(w.solver_bodies[a], w.solver_bodies[b]), result.push);
  }
  const double gone = first_closing - last_closing;
  return last_closing > 0 && gone > least_part * first_closing ? first_closing / gone : 1;
}

KILN_HOST_DEVICE void load_chunks_by_bed(const Arrays& w, std::int32_t env,
                                         Span<CrowdEntry> entries) {
  bool impact = false;
  for (const CrowdEntry& entry : entries) {
    const ContactEnd end(w, entry);
    impact = impact || blow_through(w, end.link, end.result) > 0;
  }
  const double factor = impact ? whole_impact_factor(w, entries) : 1;
  Bed bed(w, entries);
  const bool is_spread = entries.size > 1 && bed.spread();
  for (const CrowdEntry& entry : entries) {
    const ContactEnd end(w, entry);
    const Screw load = (is_spread ? bed.load_on(end) : end.impulse()) * factor;
    if (load.linear == Vec3d{}) continue;
    add_chunk_load(w, env, end.column, end.arm, to_float(load.linear), to_float(load.angular),
                   impact);
  }
}

KILN_HOST_DEVICE void load_island_by_contacts(const Arrays& w, std::int32_t slot) {
  if (w.crowds[slot].count == 0) return;
  for_each_bed(w, sorted_contacts(w, slot), [&](Span<CrowdEntry> entries) {
    load_chunks_by_bed(w, slot / w.sizes.bodies, entries);
  });
}

/// Whether a body sleeps on, or hangs asleep from, one that cannot move.
KILN_INLINE bool bears_sleeper(const Arrays& w, BodyEnd a, BodyEnd b) {
  return is_writable(a) != is_writable(b) && w.bodies[max(a, b)].asleep != 0;
}

/// What sleeps on a pinned island goes on pressing as it last did.
KILN_HOST_DEVICE void load_chunk_by_sleeper(const Arrays& w, std::int32_t slot) {
  const Link link = w.links[slot];
  if (link.points == 0 || !bears_sleeper(w, link.body_a, link.body_b)) return;
  const Contact& contact = w.contacts[slot];
  const bool on_b = is_writable(link.body_a);
  const std::int32_t collider = on_b ? contact.collider_b : contact.collider_a;
  const Vec3f center = w.collider_frames[collider].arm + (on_b ? Vec3f{} : contact.patch.offset);
  const auto scale = static_cast<float>(on_b ? w.settings.substeps : -w.settings.substeps);
  const Vec3f friction = contact.impulses.friction / static_cast<float>(link.points);
  for (int i = 0; i < link.points; ++i) {
    add_chunk_load(w, collider / w.sizes.colliders, w.colliders[collider].column,
                   center + contact.patch.points[i].position,
                   (contact.patch.normal * contact.impulses.normal[i] + friction) * scale, {},
                   false);
  }
}

KILN_HOST_DEVICE void load_chunks_by_joint(const Arrays& w, std::int32_t joint) {
  const JointWork& work = w.joint_work[joint];
  if (work.by_plugin != 0) return;  // Its ends take different loads: see plugin/joints.cpp.
  const bool idle = is_empty(work.rows);
  if (idle && (work.usable == 0 || !bears_sleeper(w, work.body_a, work.body_b))) return;
  const auto dt = static_cast<float>(w.settings.dt);
  const Vec3f linear = idle ? w.joint_loads[joint].force * dt : w.joint_tallies[joint].total.linear;
  const Vec3f angular =
      idle ? w.joint_loads[joint].torque * dt : w.joint_tallies[joint].total.angular;
  const auto arm = [&](BodyEnd end, const Vec3f& anchor) {
    return rotate(w.bodies[slot_of(end)].motion.orientation, anchor);
  };
  const Vec3f arm_b = arm(work.body_b, work.anchors.b);
  const Vec3f arm_a = idle ? arm(work.body_a, work.anchors.a) : work.anchors.offset + arm_b;
  const std::int32_t env = joint / w.sizes.joints;
  add_chunk_load(w, env, w.joint_params[joint].body_a, arm_a, -linear, -angular, false);
  add_chunk_load(w, env, w.joint_params[joint].body_b, arm_b, linear, angular, false);
}

}  // namespace

void load_chunks(Executor& run) {
  if (run.data().sizes.destructibles == 0) return;
  for_each_live_body<forget_blow>(run, Cost::tiny);
  spread_among_bodies<blow_bits>(run, [&] { run.for_each<pass_on_blow>(all_rows(), Cost::light); });
  list_contacts<is_island>(run);
  for_each_live_body<load_island_by_contacts>(run, Cost::light);
  if (run.data().settings.sleep) run.for_each<load_chunk_by_sleeper>(all_contacts(), Cost::tiny);
  run.for_each<load_chunks_by_joint>(all_joints(run), Cost::light);
}

}  // namespace kiln

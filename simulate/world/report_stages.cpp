// What the host asks about the latest step. None of it changes the state.
#include "simulate/rigid/row_result.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

KILN_INLINE void add_report(const Arrays& w, const ContactReport& report) {
  const std::int32_t at = atomic_add(w.counters[Counter::reports], 1);
  if (at < w.reports.size) w.reports[at] = report;
}

KILN_HOST_DEVICE void forget_reports(const Arrays& w, std::int32_t /*item*/) {
  w.counters[Counter::reports] = 0;
}

/// Friction is shared among the points in proportion to their normal impulses.
KILN_HOST_DEVICE void report_row(const Arrays& w, std::int32_t row) {
  const RowEnds& ends = w.row_ends[row];
  if (ends.contact < 0) return;
  const RowResult result(w, row);
  const Contact& contact = w.contacts[ends.contact];
  const Vec3f& normal = result.frame.normal;
  for (int i = 0; i < ends.points; ++i) {
    const float impulse = result.point_impulse(i);
    if (!(impulse > 0)) continue;
    const Patch<float>::Point& point = contact.patch.points[i];
    const Vec3f on_a = contact.patch.offset + point.position - normal * point.separation;
    add_report(
        w, {.collider_a = contact.collider_a,
            .collider_b = contact.collider_b,
            .column_a = w.colliders[contact.collider_a].column,
            .column_b = w.colliders[contact.collider_b].column,
            .order = contact.part * max_manifold_points + i,
            .separation = result.at(result.rows.points[i].separation) + 0.0F,
            .position = w.placed[contact.collider_a].position + to_double(on_a),
            .normal = normal,
            .impulse = normal * impulse + result.friction_impulse() * (impulse / result.push.x)});
  }
}

KILN_HOST_DEVICE void report_trigger(const Arrays& w, std::int32_t slot) {
  const Contact& contact = w.contacts[slot];
  if (contact.collider_a < 0 || (contact.flags & (Contact::inside | Contact::was_inside)) == 0)
    return;
  const bool trigger_first = w.colliders[contact.collider_a].trigger;
  const std::int32_t a = trigger_first ? contact.collider_a : contact.collider_b;
  const std::int32_t b = trigger_first ? contact.collider_b : contact.collider_a;
  add_report(w, {a, b, w.colliders[a].column, w.colliders[b].column, contact.flags});
}

KILN_HOST_DEVICE void clear_penetration(const Arrays& w, std::int32_t env) {
  w.penetrations[env] = 0;
}

KILN_HOST_DEVICE void measure_contact(const Arrays& w, std::int32_t slot) {
  if (w.links[slot].points == 0) return;
  const Contact& contact = w.contacts[slot];
  const float separation =
      clamp((contact.patch.nearest + contact.patch.shift) / penetration_unit, -2e9F, 0.0F);
  atomic_min(w.penetrations[contact.collider_a / w.sizes.colliders],
             static_cast<std::int32_t>(separation));
}

}  // namespace

void report_contacts(Executor& run) {
  run.once<forget_reports>();
  run.for_each<report_row>(all_rows(), Cost::light);
}

void report_triggers(Executor& run) {
  run.once<forget_reports>();
  run.for_each<report_trigger>(all_contacts(), Cost::tiny);
}

void measure_penetration(Executor& run) {
  run.for_each<clear_penetration>(Items::fixed(run.data().sizes.envs), Cost::tiny);
  run.for_each<measure_contact>(all_contacts(), Cost::tiny);
}

}  // namespace kiln

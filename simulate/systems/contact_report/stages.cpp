// What the host asks about the latest step. None of it changes the state.

#include "simulate/engine/trigger_crossing.h"
#include "simulate/systems/contact_report/arrays.h"

namespace kiln::contact_report {
namespace {

using Executor = ExecutorOf<View>;

KILN_INLINE void add_report(const Arrays& w, const ContactReport& report) {
  const std::int32_t at = atomic_add(w.report_counters[ReportCounter::reports], 1);
  if (at < w.reports.size) w.reports[at] = report;
}

KILN_HOST_DEVICE void forget_reports(const Arrays& w, std::int32_t /*item*/) {
  w.report_counters[ReportCounter::reports] = 0;
}

/// Friction is shared among the points in proportion to their normal impulses.
KILN_HOST_DEVICE void report_contact(const View& w, std::int32_t item) {
  const ContactImpulse& result = w.contact_impulses[item];
  if (result.contact < 0) return;
  const Contact& contact = w.contacts[result.contact];
  const Vec3f& normal = result.frame.normal;
  for (int i = 0; i < result.count; ++i) {
    const float impulse = result.points[i].impulse;
    if (!(impulse > 0)) continue;
    add_report(
        w,
        {.collider_a = contact.collider_a,
         .collider_b = contact.collider_b,
         .column_a = w.colliders[contact.collider_a].column,
         .column_b = w.colliders[contact.collider_b].column,
         .order = contact.part * max_manifold_points + i,
         .separation = result.points[i].initial_separation + 0.0F,
         .position = w.placed[contact.collider_a].position + to_double(result.points[i].position),
         .normal = normal,
         .impulse = normal * impulse + result.friction_impulse() * (impulse / result.normal.x)});
  }
}

KILN_INLINE void add_overlap(const View& w, std::int32_t one, std::int32_t other,
                             std::int32_t flags) {
  const std::int32_t a = w.colliders[one].trigger ? one : other;
  const std::int32_t b = w.colliders[one].trigger ? other : one;
  add_report(w, {a, b, w.colliders[a].column, w.colliders[b].column, flags});
}

KILN_HOST_DEVICE void report_trigger(const View& w, std::int32_t slot) {
  const Contact& contact = w.contacts[slot];
  if (contact.collider_a < 0) return;
  if ((contact.flags & (Contact::inside | Contact::was_inside)) != 0) {
    add_overlap(w, contact.collider_a, contact.collider_b, contact.flags);
  } else if (has_crossed(w, contact)) {
    add_overlap(w, contact.collider_a, contact.collider_b, crossed);
  }
}

KILN_HOST_DEVICE void report_unpaired_crossings(const View& w, std::int32_t collider) {
  for_unpaired_crossings(w, collider,
                         [&](std::int32_t other) { add_overlap(w, collider, other, crossed); });
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  if (call.phase != Phase::request) return;
  run.once<forget_reports>();
  if (static_cast<ReportRequest>(call.request) == ReportRequest::contacts) {
    run.for_each<report_contact>(solved_contacts(run), Cost::light);
  } else {
    run.for_each<report_trigger>(all_contacts(run), Cost::tiny);
    run.for_each<report_unpaired_crossings>(all_colliders(run), Cost::light);
  }
}

}  // namespace kiln::contact_report

#pragma once

#include "simulate/engine/phase.h"
#include "simulate/engine/view.h"

namespace kiln::contact_report {

/// A point that carried an impulse, or a collider that is or was inside a trigger.
struct ContactReport {
  std::int32_t collider_a, collider_b;
  std::int32_t column_a, column_b;
  std::int32_t order;     ///< The point's index in its pair; for a trigger, the Contact's flags.
  float separation;       ///< [m]
  Vec3d position;         ///< On A, in the world frame [m].
  Vec3f normal, impulse;  ///< World frame. The impulse is that on B [N s].
};

/// Among a trigger's flags: the collider was inside only between the two ends of the step.
inline constexpr std::int32_t crossed = 1 << 16;

enum class ReportCounter : std::int32_t { reports, count };

/// Each fills Arrays::reports as far as it has room, and counts all in ReportCounter::reports.
enum class ReportRequest : std::int32_t { contacts, triggers };

struct Arrays {
  std::int32_t report_capacity;

  Counters<ReportCounter> report_counters;
  Scratch<ContactReport> reports;  ///< [capacity], in no order.

  void list(const Sizes& /*n*/, ArrayList& list) {
    list.add(report_counters);
    list.add(reports, report_capacity);
  }
};

struct View : Join<Contacts, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

}  // namespace kiln::contact_report

#pragma once

#include <span>
#include <vector>

#include "simulate/systems/contact_report/arrays.h"

namespace kiln::contact_report {

/// The reports of one step, which kernels wrote in any order, sorted and divided among envs.
class SortedReports {
 public:
  void sort(std::span<const ContactReport> reports, const Sizes& sizes);
  std::span<const ContactReport> of_env(std::int32_t env) const;

 private:
  std::vector<ContactReport> reports_;
  std::vector<std::int32_t> starts_;  ///< Where each collider's reports as B begin.
  std::int32_t colliders_per_env_ = 0;
};

/// A body's first or last overlap with a trigger.
struct TriggerEvent {
  std::int32_t trigger, body;
  bool entered;
  std::int32_t deformable = -1;  ///< In place of the body.
};

/// A body enters a trigger when the first of its colliders does, and leaves with the last.
/// One that crosses within the step does both.
void list_trigger_events(std::span<const ContactReport> overlaps,
                         std::vector<TriggerEvent>& events);

}  // namespace kiln::contact_report

#pragma once

#include <span>
#include <vector>

#include "simulate/world/channels.h"
#include "simulate/world/storage.h"

namespace kiln {

/// The reports of one step, which kernels wrote in any order, sorted and divided among envs.
class SortedReports {
 public:
  void sort(std::span<const ContactReport> reports, const Sizes& sizes);
  std::span<const ContactReport> of_env(std::int32_t env) const;

 private:
  std::vector<ContactReport> reports_;
  std::vector<std::int32_t> starts_;  ///< Of each collider's reports as B.
  std::int32_t colliders_per_env_ = 0;
};

/// Likewise for what broke: by fractured body, and chunks before bonds.
class SortedBreaks {
 public:
  void fetch(const Storage& storage);
  std::span<const BreakReport> of_env(std::int32_t env) const;

 private:
  std::vector<BreakReport> breaks_;
  std::int32_t destructibles_per_env_ = 0;
};

/// A body enters a trigger when the first of its colliders does, and leaves with the last.
void list_trigger_events(std::span<const ContactReport> overlaps,
                         std::vector<TriggerEvent>& events);

}  // namespace kiln

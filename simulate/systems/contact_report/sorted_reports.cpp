#include "simulate/systems/contact_report/sorted_reports.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

namespace kiln::contact_report {

void SortedReports::sort(std::span<const ContactReport> reports, const Sizes& sizes) {
  const auto is_before = [](const ContactReport& a, const ContactReport& b) {
    return std::tie(a.collider_b, a.collider_a, a.order) <
           std::tie(b.collider_b, b.collider_a, b.order);
  };
  colliders_per_env_ = sizes.colliders;
  if (std::ssize(reports) < sizes.envs * sizes.colliders / 16) {
    reports_.assign(reports.begin(), reports.end());
    std::ranges::sort(reports_, is_before);
    return;
  }
  // Collider B is the smaller shape and has few contacts, so a counting sort does most of the work.
  starts_.assign(static_cast<std::size_t>(sizes.envs) * sizes.colliders + 2, 0);
  for (const ContactReport& report : reports) ++starts_[report.collider_b + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  reports_.resize(reports.size());
  for (const ContactReport& report : reports) reports_[starts_[report.collider_b + 1]++] = report;
  for (std::size_t collider = 0; collider + 2 < starts_.size(); ++collider) {
    std::sort(reports_.begin() + starts_[collider], reports_.begin() + starts_[collider + 1],
              is_before);
  }
}

std::span<const ContactReport> SortedReports::of_env(std::int32_t env) const {
  return std::ranges::equal_range(reports_, env, {}, [&](const ContactReport& report) {
    return report.collider_b / colliders_per_env_;
  });
}

void list_trigger_events(std::span<const ContactReport> overlaps,
                         std::vector<TriggerEvent>& events) {
  std::map<std::pair<std::int32_t, std::int32_t>, std::int32_t> flags_of_bodies;
  for (const ContactReport& overlap : overlaps) {
    flags_of_bodies[{overlap.column_a, overlap.column_b}] |= overlap.order;
  }
  events.clear();
  for (const auto& [bodies, flags] : flags_of_bodies) {
    const bool inside = (flags & Contact::inside) != 0;
    if (inside != ((flags & Contact::was_inside) != 0)) {
      events.push_back({bodies.first, bodies.second, inside});
    } else if (flags == crossed) {
      events.push_back({bodies.first, bodies.second, true});
      events.push_back({bodies.first, bodies.second, false});
    }
  }
}

}  // namespace kiln::contact_report

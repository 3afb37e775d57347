#include "simulate/run/difference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "simulate/run/selection.h"

namespace kiln {
namespace {

bool comes_before(const Difference& a, const Difference& b) {
  return std::pair(a.episode, a.step) < std::pair(b.episode, b.step);
}

bool outweighs(const Difference& a, const Difference& b) {
  return a.size > b.size || (a.size == b.size && comes_before(a, b));
}

void keep_largest(std::map<std::string, Difference>& largest, const Difference& difference) {
  const auto [kept, is_new] = largest.try_emplace(difference.channel, difference);
  if (!is_new && outweighs(difference, kept->second)) kept->second = difference;
}

}  // namespace

double Tolerances::of(const Channel& channel) const {
  // Falling asleep a step sooner is no fault while the motion stays within the tolerance.
  const bool is_ignored = !bitwise() && channel.path == "bodies/asleep";
  double tolerance = is_ignored ? std::numeric_limits<double>::infinity() : overall.value_or(0);
  for (const ForChannels& entry : by_channel) {
    if (names_channel(entry.pattern, channel)) tolerance = entry.tolerance;
  }
  return tolerance;
}

void EpisodeDifferences::add(const Difference& difference, bool exceeds) {
  if (exceeds && (!first || comes_before(difference, *first))) first = difference;
  keep_largest(largest, difference);
  if (!std::isfinite(difference.size)) return;
  double& size = step_sizes_[difference.channel];
  size = std::max(size, difference.size);
}

void EpisodeDifferences::close_step(std::int64_t step) {
  if (first) {
    if (step > window_end_) {
      growth.emplace_back();
      window_end_ = step + std::max<std::int64_t>(0, step - first->step - 1);
    }
    growth.back().step = step;
    for (const auto& [channel, size] : step_sizes_) {
      double& most = growth.back().sizes[channel];
      most = std::max(most, size);
    }
  }
  step_sizes_.clear();
}

void Comparison::add(const EpisodeDifferences& episode) {
  ++episodes;
  for (const auto& entry : episode.largest) keep_largest(largest, entry.second);
  if (!episode.first) return;
  ++differing_episodes;
  if (first && !comes_before(*episode.first, *first)) return;
  first = episode.first;
  growth = episode.growth;
}

const Difference* Comparison::largest_of_all() const {
  const Difference* found = nullptr;
  for (const auto& [channel, difference] : largest) {
    if (!std::isfinite(difference.size)) continue;
    if (found == nullptr || outweighs(difference, *found)) found = &difference;
  }
  return found;
}

}  // namespace kiln

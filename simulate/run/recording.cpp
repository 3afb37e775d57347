#include "simulate/run/recording.h"

#include <fmt/core.h>

#include <algorithm>

namespace kiln {

std::optional<std::int64_t> Recording::find_row(std::int64_t episode) const {
  const std::vector<std::int64_t>& numbers = episodes();
  const auto found = std::ranges::lower_bound(numbers, episode);
  if (found == numbers.end() || *found != episode) return std::nullopt;
  return found - numbers.begin();
}

std::int64_t Recording::require_row(std::int64_t episode) const {
  if (const std::optional<std::int64_t> row = find_row(episode)) return *row;
  throw InputError({name()}, fmt::format("there is no episode {}", episode),
                   episodes().empty() ? "it holds no episodes"
                                      : fmt::format("its episodes run from {} to {}",
                                                    episodes().front(), episodes().back()));
}

}  // namespace kiln

#include "simulate/run/condition.h"

#include <fmt/core.h>

#include <utility>

namespace kiln {

BoundCondition::BoundCondition(Condition condition, const Layout& layout)
    : condition_(std::move(condition)),
      value_({condition_.value, condition_.where}, condition_.name, layout,
             ValuePath::Extent::one_number) {}

std::optional<double> BoundCondition::violation(const Observation& observation) const {
  for (std::size_t index = 0; index < value_.size(); ++index) {
    const double value = value_.read(observation, index);
    const bool holds = (!condition_.above || value > *condition_.above) &&
                       (!condition_.below || value < *condition_.below);
    if (!holds) return value;
  }
  return std::nullopt;
}

std::string bounds_text(const Condition& condition) {
  const std::string above = condition.above ? fmt::format("above {}", *condition.above) : "";
  const std::string below = condition.below ? fmt::format("below {}", *condition.below) : "";
  return above + (condition.above && condition.below ? " and " : "") + below;
}

}  // namespace kiln

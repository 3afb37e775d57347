// The conditions of `terminate:` and `expect:`, bound to the numbers that they read.
#pragma once

#include <optional>
#include <string>

#include "simulate/run/value_path.h"

namespace kiln {

/// Where the path has several values, the condition has to hold for each.
class BoundCondition {
 public:
  /// Throws InputError, with a suggestion, for a path that leads to no number.
  BoundCondition(Condition condition, const Layout& layout);

  const Condition& condition() const { return condition_; }
  const ValuePath& value() const { return value_; }

  /// A value that lies outside the bounds, or nothing if the condition holds.
  std::optional<double> violation(const Observation& observation) const;

 private:
  Condition condition_;
  ValuePath value_;
};

/// Such as "above 0 and below 1".
std::string bounds_text(const Condition& condition);

}  // namespace kiln

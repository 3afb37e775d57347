// The conditions of `terminate:` and `expect:`, bound to the numbers that they read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "simulate/channel.h"
#include "simulate/scene/scene.h"
#include "simulate/world.h"

namespace kiln {

/// What a condition may look at. Only the parts that it needs have to be fresh.
struct Observation {
  std::int64_t step = 0;
  double time = 0;
  Measures measures;
  const ChannelData* frame = nullptr;
};

/// A value's path is a figure such as "energy", or GROUP[.NAME].CHANNEL and then an index or
/// x, y, z, w for each axis. One of `length`, `min`, `max`, `sum` and `mean` may stand for the axes
/// that are left. With * in NAME, the condition has to hold for every match.
class BoundCondition {
 public:
  /// Throws InputError, with a suggestion, for a path that leads to no number.
  BoundCondition(Condition condition, const Layout& layout);

  const Condition& condition() const { return condition_; }
  bool needs_frame() const { return figure_ == nullptr; }
  bool needs_measures() const { return needs_measures_; }

  /// A value that lies outside the bounds, or nothing if the condition holds.
  std::optional<double> violation(const Observation& observation) const;

 private:
  enum class Reduction : std::uint8_t { none, length, min, max, sum, mean };

  bool bind_channel(const Layout& layout, std::size_t index);
  void bind_axes(const Channel& channel, std::size_t axis, std::string_view parts);
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;
  double read(const ChannelData& frame, std::size_t first) const;

  Condition condition_;
  double (*figure_)(const Observation&) = nullptr;
  bool needs_measures_ = false;
  std::size_t channel_ = 0;
  ElementType type_ = ElementType::float32;
  std::vector<std::size_t> firsts_;  ///< Each value is made of `count_` elements from one of these.
  std::size_t count_ = 1;
  Reduction reduction_ = Reduction::none;
};

/// Such as "above 0 and below 1".
std::string bounds_text(const Condition& condition);

}  // namespace kiln

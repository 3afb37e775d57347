// The paths by which conditions and observations name the numbers of a step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "simulate/engine/channel.h"
#include "simulate/scene/scene.h"
#include "simulate/world/world.h"

namespace kiln {

/// What a path may look at. Only the parts that it needs have to be fresh.
struct Observation {
  std::int64_t step = 0;
  double time = 0;
  Measures measures;
  const ChannelData* frame = nullptr;
};

/// A figure such as "energy", or GROUP[.NAME].CHANNEL and then an index or x, y, z, w for each
/// axis. One of `length`, `min`, `max`, `sum` and `mean` may stand for the axes that are left.
/// NAME may hold dots. With * in it, it has a value for each match.
class ValuePath {
 public:
  /// With `whole_rows`, NAME and the last axes may be left out, to get all their numbers.
  enum class Extent : std::uint8_t { one_number, whole_rows };

  /// Throws InputError, with a suggestion, for a path that leads nowhere. `owner` is for that.
  ValuePath(LocatedName path, std::string owner, const Layout& layout, Extent extent);

  const std::string& text() const { return path_.text; }
  bool needs_frame() const { return figure_ == nullptr; }
  bool needs_measures() const { return needs_measures_; }

  std::size_t size() const { return figure_ != nullptr ? 1 : firsts_.size(); }
  double read(const Observation& observation, std::size_t index) const;

 private:
  enum class Reduction : std::uint8_t { none, length, min, max, sum, mean };

  void bind_channel(const Layout& layout, std::size_t index, std::string_view name,
                    std::string_view axes);
  void bind_axes(const Channel& channel, std::size_t axis, std::string_view parts);
  void take_every_number();
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;

  LocatedName path_;
  std::string owner_;
  Extent extent_;
  double (*figure_)(const Observation&) = nullptr;
  bool needs_measures_ = false;
  std::size_t channel_ = 0;
  ElementType type_ = ElementType::float32;
  std::vector<std::size_t> firsts_;  ///< Each value is made of `count_` elements from one of these.
  std::size_t count_ = 1;
  Reduction reduction_ = Reduction::none;
};

}  // namespace kiln

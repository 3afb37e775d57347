#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/vector.h"
#include "simulate/run/recording.h"

namespace kiln {

/// Reads the numbers of one channel out of a recording's frames. Throws InputError where it was not
/// recorded or is too short, so no index from a file is trusted.
class RecordedChannel {
 public:
  RecordedChannel(const Recording& recording, std::string_view path);

  bool is_recorded() const { return index_.has_value(); }
  /// How many numbers a frame holds.
  std::size_t size(const Frame& frame) const;
  double number(const Frame& frame, std::size_t index) const;
  /// The three numbers of an item.
  Vec3d vector(const Frame& frame, std::size_t item) const;

 private:
  const Recording* recording_;
  std::string path_;
  std::optional<std::size_t> index_;
  ElementType type_ = ElementType::float32;
};

/// An episode that diverged may hold positions that are huge, or not numbers.
inline bool is_drawable_position(const Vec3d& position) { return length(position) < 1e18; }

}  // namespace kiln

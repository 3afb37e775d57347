#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/render/body_figures.h"
#include "simulate/batch/recording.h"
#include "simulate/batch/rows.h"

namespace kiln {

/// Where each body is in one frame. One that is not there, or was not recorded, has no pose.
struct PosedFrame {
  std::int64_t index = 0;  ///< Among the episode's stored frames.
  std::int64_t step = 0;
  std::vector<std::optional<Posed>> poses;
};

/// Reads the poses of an episode's bodies, in the order of their looks.
class PoseReader {
 public:
  /// Throws InputError if positions were not recorded.
  PoseReader(Recording& recording, std::int64_t row, std::span<const BodyLook> looks);

  PosedFrame read(std::int64_t index);
  /// The one that was read last.
  const Frame& frame() const { return frame_; }
  /// In bodies/name, or -1.
  std::int32_t column_of(const BodyLook& look) const;
  /// A body's vector, such as "bodies/velocity", in the frame that was read last, if it is there.
  std::optional<Vec3d> vector_of(const BodyLook& look, std::string_view path) const;

 private:
  /// Where the poses of "bodies" or of "wheels" are.
  struct Group {
    Group(const Layout& layout, const std::string& name);

    std::optional<std::size_t> position, orientation, alive;
    std::map<std::string, std::size_t> columns;
  };

  double number(std::size_t channel, std::size_t index) const;
  Vec3d vector(std::size_t channel, std::size_t column) const;
  std::optional<Posed> pose_of(const BodyLook& look) const;

  Recording& recording_;
  const Layout& layout_;
  std::int64_t row_;
  std::span<const BodyLook> looks_;
  Group bodies_{layout_, "bodies"};
  Group wheels_{layout_, "wheels"};
  Frame frame_;
};

}  // namespace kiln

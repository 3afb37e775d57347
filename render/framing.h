// Finds when and where things move in an episode, so that nobody need aim the camera.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/playback/recorded_episode.h"

namespace kiln {

/// Frames go by their index in the episode, and no list of them may be empty.
class Framing {
 public:
  explicit Framing(RecordedEpisode& episode);

  /// The index into `frames` by which all but a little of the motion is over, or else the last.
  std::size_t end_of_motion(std::span<const std::int64_t> frames) const;

  /// What a camera must see: the moving things, and the static bodies that do not dwarf them.
  std::vector<Vec3d> points_to_see(std::span<const std::int64_t> frames) const;

 private:
  double motion_between(const PosedFrame& a, const PosedFrame& b) const;
  void add_moving_points(const PosedFrame& frame, std::vector<Vec3d>& points) const;

  RecordedEpisode& episode_;
  std::vector<std::vector<Vec3d>> outlines_;  ///< Each body's extreme points, in its frame.
};

}  // namespace kiln

// Lines drawn across a rectangle, as the regions that they divide it into.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cook/triangulate.h"

namespace kiln {

/// Points lie in the plane z = 0.
using DrawnLine = std::array<Vec3d, 2>;

struct LineMap {
  std::vector<Vec3d> points;
  /// Each is its outline, counter-clockwise, and then its holes.
  std::vector<std::vector<Loop>> regions;
  /// The length of the lines that have the same region on both sides, and so divide nothing.
  double idle_length = 0;
};

/// The rectangle runs from the origin to `size`. Lines may cross, repeat and leave it, and those
/// that come within about `snap` of each other meet. Throws InputError if they are too tangled.
LineMap map_lines(std::span<const DrawnLine> lines, const Vec3d& size, double snap);

}  // namespace kiln

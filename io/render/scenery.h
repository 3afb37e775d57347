#pragma once

#include <cstdint>
#include <vector>

#include "io/render/camera.h"
#include "io/render/figure.h"

namespace kiln {

/// All of a stage's triangles in one mesh. Its origin is the camera's focus and its unit the focus
/// radius, so one set of tolerances serves at any scale.
struct Scenery {
  Scenery(const Stage& stage, const Camera& camera);

  /// Whether a triangle is left out when seen along `direction`.
  bool is_cut_away(std::size_t triangle, const Vec3d& direction) const;

  /// As long as twice the triangle's area.
  Vec3d area_normal(std::size_t triangle) const;

  struct Source {
    const PlacedFigure* placed;
    std::int32_t triangle;
  };

  Meshd mesh;
  std::vector<Source> sources;  ///< One for each triangle.
  std::vector<Ground> grounds;  ///< Those that face the eye.
  Vec3d eye;
};

}  // namespace kiln

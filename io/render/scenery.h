#pragma once

#include <cstdint>
#include <vector>

#include "io/render/camera.h"
#include "io/render/figure.h"

namespace kiln {

/// All of a stage's triangles in one mesh, and its balls. The origin is the camera's focus and the
/// unit the focus radius, so one set of tolerances serves at any scale.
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

  struct PlacedBall : Ball {
    const PlacedFigure* placed = nullptr;
  };

  Meshd mesh;
  std::vector<PlacedBall> balls;
  std::vector<Source> sources;  ///< One for each triangle.
  std::vector<Ground> grounds;  ///< Those that face the eye.
  Vec3d eye;
};

}  // namespace kiln

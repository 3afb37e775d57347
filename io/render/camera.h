#pragma once

#include <span>

#include "core/vector.h"

namespace kiln {

struct PictureOptions {
  int width = 960;
  int height = 720;
  Vec3d view{0.55, -1, 0.55};  ///< From the subject towards the camera.
};

/// Unit vectors at right angles. `right` is level unless the view is straight up or down.
struct ViewAxes {
  /// For a look along `direction`, which must not be zero.
  explicit ViewAxes(const Vec3d& direction);

  /// The parts of `v` along right, up and forward.
  Vec3d project(const Vec3d& v) const { return {dot(v, right), dot(v, up), dot(v, forward)}; }

  Vec3d right, up, forward;
};

/// A pinhole camera, and the ball around what it looks at, within which shadows fall.
struct Camera {
  ViewAxes axes;
  Vec3d eye{};
  int width = 0;
  int height = 0;
  double focal_length = 0;  ///< In pixels.
  Vec3d focus{};
  double focus_radius = 0;
};

/// The camera that stands as close to the points as lets it see them all.
Camera frame_points(std::span<const Vec3d> points, const PictureOptions& options);

}  // namespace kiln

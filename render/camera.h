#pragma once

#include <optional>
#include <span>

#include "core/vector.h"

namespace kiln {

struct PictureOptions {
  int width = 960;
  int height = 720;
  Vec3d view{0.55, -1, 0.55};  ///< From the subject towards the camera, unless `eye` is given.
  std::optional<Vec3d> eye;
  std::optional<Vec3d> target;          ///< The point in the middle of the picture.
  std::optional<double> field_of_view;  ///< Across the width [rad].
};

/// Unit vectors at right angles. `right` is level unless the view is straight up or down.
struct ViewAxes {
  /// For a view along `direction`, which must not be zero.
  explicit ViewAxes(const Vec3d& direction);

  /// The parts of `v` along right, up and forward.
  Vec3d project(const Vec3d& v) const { return {dot(v, right), dot(v, up), dot(v, forward)}; }

  Vec3d right, up, forward;
};

/// A pinhole camera, and the sphere around what it looks at, within which shadows fall.
struct Camera {
  ViewAxes axes;
  Vec3d eye{};
  int width = 0;
  int height = 0;
  double focal_length = 0;  ///< In pixels.
  Vec3d focus{};
  double focus_radius = 0;
};

/// The camera of `options`. Without an eye, it stands as close as lets it see all the points.
/// Throws InputError if the eye is at the target.
Camera frame_points(std::span<const Vec3d> points, const PictureOptions& options);

}  // namespace kiln

#include "render/camera.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/bounds.h"
#include "core/error.h"

namespace kiln {
namespace {

void focus_on(std::span<const Vec3d> points, Camera& camera) {
  Boundsd box = Boundsd::empty();
  for (const Vec3d& point : points) box = merged(box, point);
  if (!points.empty()) camera.focus = box.center();
  for (const Vec3d& point : points) {
    camera.focus_radius = max(camera.focus_radius, length(point - camera.focus));
  }
  if (camera.focus_radius == 0) camera.focus_radius = 1;
}

/// Each side of the view is a plane x = slope * depth. All four slide until they touch a point.
Vec3d nearest_eye(std::span<const Vec3d> points, const Camera& camera) {
  constexpr double filled_share = 0.88;
  const Vec3d slope =
      Vec3d{1.0 * camera.width, 1.0 * camera.height, 0} * (filled_share / 2 / camera.focal_length);
  Boundsd touch{};
  for (bool first = true; const Vec3d& point : points) {
    const Vec3d p = camera.axes.project(point - camera.focus);
    const Boundsd own{p + slope * p.z, p - slope * p.z};
    touch = first ? own : merged(touch, own);
    first = false;
  }
  const double distance = std::max(
      {touch.size().x / (2 * slope.x), touch.size().y / (2 * slope.y), 1.5 * camera.focus_radius});
  return camera.focus + camera.axes.right * touch.center().x + camera.axes.up * touch.center().y -
         camera.axes.forward * distance;
}

/// The points and their mirror images across the line of sight, which is thereby their middle.
std::vector<Vec3d> mirrored_about(const Vec3d& target, const Vec3d& forward,
                                  std::span<const Vec3d> points) {
  std::vector<Vec3d> both{target};
  for (const Vec3d& point : points) {
    const Vec3d on_line = target + forward * dot(point - target, forward);
    both.insert(both.end(), {point, on_line * 2 - point});
  }
  return both;
}

void aim_from(const Vec3d& eye, const Vec3d& target, Camera& camera) {
  const double distance = length(target - eye);
  if (distance < 1e-9) {
    throw InputError({}, "the camera's eye is at the point that it looks at",
                     "give --eye and --target different points");
  }
  camera.axes = ViewAxes(target - eye);
  camera.eye = eye;
  // In a close-up, shadow maps that covered the whole scene would be coarse.
  if (distance < camera.focus_radius) {
    camera.focus = target;
    camera.focus_radius = distance;
  }
}

}  // namespace

ViewAxes::ViewAxes(const Vec3d& direction)
    : forward(normalized(direction / max_component(abs(direction)))) {
  const Vec3d level = cross(forward, Vec3d{0, 0, 1});
  right = length_squared(level) > 1e-12 ? normalized(level) : Vec3d{1, 0, 0};
  up = cross(right, forward);
}

Camera frame_points(std::span<const Vec3d> points, const PictureOptions& options) {
  Camera camera{.axes = ViewAxes(-options.view), .width = options.width, .height = options.height};
  camera.focal_length = options.field_of_view
                            ? options.width / 2.0 / std::tan(*options.field_of_view / 2)
                            : 1.5 * std::max(options.width, options.height);  // 37 degrees.
  focus_on(points, camera);
  if (options.eye) {
    aim_from(*options.eye, options.target.value_or(camera.focus), camera);
  } else if (options.target) {
    camera.eye = nearest_eye(mirrored_about(*options.target, camera.axes.forward, points), camera);
  } else {
    camera.eye = nearest_eye(points, camera);
  }
  return camera;
}

}  // namespace kiln

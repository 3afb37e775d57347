#include "io/render/camera.h"

#include <algorithm>

#include "core/bounds.h"

namespace kiln {

ViewAxes::ViewAxes(const Vec3d& direction)
    : forward(normalized(direction / max_component(abs(direction)))) {
  const Vec3d level = cross(forward, Vec3d{0, 0, 1});
  right = length_squared(level) > 1e-12 ? normalized(level) : Vec3d{1, 0, 0};
  up = cross(right, forward);
}

Camera frame_points(std::span<const Vec3d> points, const PictureOptions& options) {
  const auto& [width, height, view] = options;
  constexpr double filled_share = 0.88;
  Camera camera{.axes = ViewAxes(-view), .width = width, .height = height};
  camera.focal_length = 1.5 * std::max(width, height);  // 37 degrees across the longer side.

  Boundsd box = Boundsd::empty();
  for (const Vec3d& point : points) box = merged(box, point);
  if (!points.empty()) camera.focus = box.center();
  for (const Vec3d& point : points) {
    camera.focus_radius = max(camera.focus_radius, length(point - camera.focus));
  }
  if (camera.focus_radius == 0) camera.focus_radius = 1;

  // Each side of the view is a plane x = slope * depth. Slide all four until they touch a point.
  const Vec3d slope =
      Vec3d{1.0 * width, 1.0 * height, 0} * (filled_share / 2 / camera.focal_length);
  Boundsd touch{};
  for (bool first = true; const Vec3d& point : points) {
    const Vec3d p = camera.axes.project(point - camera.focus);
    const Boundsd own{p + slope * p.z, p - slope * p.z};
    touch = first ? own : merged(touch, own);
    first = false;
  }
  const double distance = std::max(
      {touch.size().x / (2 * slope.x), touch.size().y / (2 * slope.y), 1.5 * camera.focus_radius});
  camera.eye = camera.focus + camera.axes.right * touch.center().x +
               camera.axes.up * touch.center().y - camera.axes.forward * distance;
  return camera;
}

}  // namespace kiln

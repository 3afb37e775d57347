#include "render/strokes.h"

#include <algorithm>
#include <utility>

#include "render/raster.h"
#include "render/visibility_buffer.h"

namespace kiln {
namespace {

struct ScreenStroke {
  const OverlayStroke* source;
  Vec3d from, to;  ///< The column, the row and the inverse depth [1/m].
};

std::vector<ScreenStroke> strokes_on_screen(const RenderScene& scene, const Camera& camera) {
  const double nearest = near_depth * camera.focus_radius;
  const auto to_screen = [&](Vec3d seen, const Vec3d& other) {
    if (seen.z < nearest) seen += (other - seen) * ((nearest - seen.z) / (other.z - seen.z));
    return Vec3d{camera.width - 1.0, camera.height - 1.0, 0} / 2 +
           Vec3d{camera.focal_length * seen.x, -camera.focal_length * seen.y, 1} / seen.z;
  };
  std::vector<ScreenStroke> strokes;
  for (const OverlayStroke& stroke : scene.strokes) {
    const Vec3d a = camera.axes.project(stroke.from - camera.eye);
    const Vec3d b = camera.axes.project(stroke.to - camera.eye);
    if (max(a.z, b.z) <= nearest) continue;
    const ScreenStroke seen{&stroke, to_screen(a, b), to_screen(b, a)};
    if (is_finite(seen.from) && is_finite(seen.to)) strokes.push_back(seen);
  }
  std::ranges::sort(strokes, {},
                    [](const ScreenStroke& s) { return std::pair(s.from.z + s.to.z, s.source); });
  return strokes;
}

void draw_stroke(const ScreenStroke& stroke, const DepthAndSegments& surfaces, double focal_length,
                 Image& picture) {
  const auto& [source, from, to] = stroke;
  const double reach = source->width * max(picture.width / 480.0, 0.75) / 2 + 0.5;
  // A stroke on a surface must show, though the surface recedes within the stroke's width.
  const double slack = 1 + 3 * reach / focal_length;
  const Vec3d along{to.x - from.x, to.y - from.y, 0};
  const double square = max(length_squared(along), 1e-12);
  const int bottom = clamped_ceil(max(from.y, to.y) + reach, 0, picture.height);
  for (int y = clamped_ceil(min(from.y, to.y) - reach, 0, picture.height); y < bottom; ++y) {
    const auto crossing = [&](double side) {
      const double share = abs(along.y) > 1e-6 ? (y + side * reach - from.y) / along.y : side;
      return from.x + along.x * clamp(share, 0.0, 1.0);
    };
    const int right = clamped_ceil(max(crossing(-1), crossing(1)) + reach, 0, picture.width);
    for (int x = clamped_ceil(min(crossing(-1), crossing(1)) - reach, 0, picture.width); x < right;
         ++x) {
      const Vec3d offset{x - from.x, y - from.y, 0};
      const double share = clamp(dot(offset, along) / square, 0.0, 1.0);
      auto opacity = static_cast<float>(min(reach - length(offset - along * share), 1.0));
      const double depth = surfaces.depth[static_cast<std::size_t>(y) * picture.width + x];
      if (depth > 0 && depth * slack * (from.z + (to.z - from.z) * share) < 1)
        opacity *= source->hidden_opacity;
      if (opacity <= 0) continue;
      Pixel& pixel = picture.at(x, y);
      pixel = to_pixel(to_color(pixel) * (1 - opacity) + source->color * opacity);
    }
  }
}

}  // namespace

void draw_strokes(const RenderScene& scene, const Camera& camera, Image& picture) {
  if (scene.strokes.empty()) return;
  const DepthAndSegments surfaces(scene, camera);
  for (const ScreenStroke& stroke : strokes_on_screen(scene, camera))
    draw_stroke(stroke, surfaces, camera.focal_length, picture);
}

}  // namespace kiln

#include "render/lighting.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/threads.h"
#include "render/raster.h"

namespace kiln {
namespace {

constexpr double shadow_reach = 1.6;  // Half the side of a map, in focus radii.
constexpr int sky_lights = 2 * samples_per_pixel;

constexpr Color sun_color{0.66f, 0.62f, 0.55f};
constexpr Color sky_color{0.40f, 0.43f, 0.48f};  // On open level ground.
constexpr Color fill_color{0.24f, 0.235f, 0.23f};

/// Directions spread evenly over the sky, on a spiral that turns by the golden angle.
Vec3d sky_direction(int index) {
  const double height = 0.15 + 0.85 * (index + 0.5) / sky_lights;
  const double angle = index * pi * (3 - std::sqrt(5.0));
  const double across = std::sqrt(1 - height * height);
  return {across * std::cos(angle), across * std::sin(angle), height};
}

}  // namespace

ShadowMap::ShadowMap(const Vec3d& towards_light, int size, double blur, double range)
    : axes_(-towards_light), size_(size), blur_(blur), range_(range) {}

Vec3d ShadowMap::to_map(const Vec3d& point) const {
  const Vec3d p = axes_.project(point);
  const double texels = size_ / (2 * shadow_reach);
  return {(p.x + shadow_reach) * texels, (p.y + shadow_reach) * texels, p.z * texels};
}

void ShadowMap::draw(const FlatScene& flat) {
  depth_.assign(static_cast<std::size_t>(size_) * size_, std::numeric_limits<float>::infinity());
  std::vector<Vec3d> points;
  points.reserve(flat.mesh.vertices.size());
  for (const Vec3d& vertex : flat.mesh.vertices) points.push_back(to_map(vertex));
  for (std::size_t index = 0; index < flat.mesh.triangles.size(); ++index) {
    if (flat.is_culled(index, axes_.forward)) continue;
    const auto& [a, b, c] = flat.mesh.triangles[index];
    rasterise(points[a], points[b], points[c], size_, 0, size_, [&](int x, int y, float depth) {
      float& nearest = depth_[y * size_ + x];
      nearest = min(nearest, depth);
    });
  }
  for (const RenderSphere& sphere : flat.spheres) draw_sphere(sphere);
}

void ShadowMap::draw_sphere(const RenderSphere& sphere) {
  const Vec3d center = to_map(sphere.center);
  const double radius = sphere.radius * size_ / (2 * shadow_reach);
  const int right = clamped_ceil(center.x + radius, 0, size_);
  const int bottom = clamped_ceil(center.y + radius, 0, size_);
  for (int y = clamped_ceil(center.y - radius, 0, size_); y < bottom; ++y) {
    for (int x = clamped_ceil(center.x - radius, 0, size_); x < right; ++x) {
      const double bulge = radius * radius - length_squared(Vec3d{x - center.x, y - center.y, 0});
      float& nearest = depth_[y * size_ + x];
      if (bulge > 0) nearest = min(nearest, static_cast<float>(center.z - sqrt(bulge)));
    }
  }
}

float ShadowMap::light_at(const Vec3d& point, const Vec3d& plane, const Vec3d& normal,
                          std::uint32_t noise) const {
  const auto cosine = static_cast<float>(-dot(normal, axes_.forward));
  if (cosine <= 0) return 0;
  // The lookup moves within the surface and a little off it, so that it never shadows itself.
  const auto spread = [&](std::uint32_t bits) { return ((bits & 0xffffU) / 32768.0 - 1) * blur_; };
  const Vec3d across = perpendicular(plane);
  const double texel = 2 * shadow_reach / size_;
  const Vec3d p = to_map(point + across * spread(noise) +
                         cross(plane, across) * spread(noise >> 16) + plane * (1.5 * texel)) +
                  Vec3d{0.5, 0.5, 0};
  if (!(p.x >= 0 && p.x < size_ && p.y >= 0 && p.y < size_)) return cosine;
  const double behind =
      (p.z - 1 - depth_[static_cast<int>(p.y) * size_ + static_cast<int>(p.x)]) * texel;
  return behind <= 0 ? cosine : cosine * static_cast<float>(min(behind / range_, 1.0));
}

Lighting::Lighting(const FlatScene& flat, const Camera& camera)
    : towards_eye_(-camera.axes.forward) {
  // The sun stands high over the viewer's left shoulder, whichever way the camera looks.
  const Vec3d behind = cross(camera.axes.right, Vec3d{0, 0, 1});
  const Vec3d sun = behind * 0.3 - camera.axes.right * 0.55 + Vec3d{0, 0, 0.9};
  const int sun_size = std::clamp(2 * std::max(camera.width, camera.height), 256, 4096);
  maps_.emplace_back(sun, sun_size, 0.008, std::numeric_limits<double>::infinity());
  for (int index = 0; index < sky_lights; ++index) {
    maps_.emplace_back(sky_direction(index), sun_size / 4, 0.035, 1.0);
  }
  parallel_for(maps_.size(), [&](std::size_t index) { maps_[index].draw(flat); });
}

Color Lighting::light_at(const Vec3d& point, const Vec3d& plane, const Vec3d& normal, int sample,
                         std::uint64_t noise) const {
  constexpr float mean_sky_height = 0.575f;
  const auto low = static_cast<std::uint32_t>(noise);
  const auto high = static_cast<std::uint32_t>(noise >> 32);
  const float sun = (maps_[0].light_at(point, plane, normal, low) +
                     maps_[0].light_at(point, plane, normal, high)) /
                    2;
  const float sky = (maps_[1 + sample].light_at(point, plane, normal, low) +
                     maps_[sky_lights - sample].light_at(point, plane, normal, high)) /
                    2;
  // Light from the viewer's side stands in for bounces, so that no shadow is flat.
  const auto fill = static_cast<float>(0.35 + 0.65 * max(dot(normal, towards_eye_), 0.0));
  return sun_color * sun + sky_color * (sky / mean_sky_height) + fill_color * fill;
}

}  // namespace kiln

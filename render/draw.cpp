#include "render/draw.h"

#include <algorithm>
#include <cmath>

#include "core/hash.h"
#include "render/lighting.h"
#include "render/strokes.h"
#include "render/visibility_buffer.h"

namespace kiln {
namespace {

constexpr Color backdrop_color{0.80f, 0.83f, 0.87f};
constexpr Color ground_color{0.66f, 0.665f, 0.67f};
constexpr Color cut_color{0.86f, 0.82f, 0.74f};
constexpr Color defect_color{0.75f, 0.03f, 0.04f};

Color mixed(const Color& a, const Color& b, float share_of_b) { return a + (b - a) * share_of_b; }

class SceneShader {
 public:
  SceneShader(const RenderScene& scene, const Camera& camera)
      : camera_(camera),
        flat_(scene, camera),
        lighting_(flat_, camera),
        visibility_(flat_, camera, samples_across),
        grid_step_(std::pow(10.0, std::floor(std::log10(camera.focus_radius * 0.8))) /
                   camera.focus_radius) {}

  void shade_rows(Image& image, int top, int bottom) const {
    const std::vector<VisibilitySample> seen =
        visibility_.rows(top * samples_across, bottom * samples_across);
    for (int y = top; y < bottom; ++y) {
      for (int x = 0; x < image.width; ++x) {
        Color sum{};
        for (int sample = 0; sample < samples_per_pixel; ++sample) {
          const int column = x * samples_across + sample % samples_across;
          const int row = y * samples_across + sample / samples_across;
          sum += shade(column, row, sample,
                       seen[(row - top * samples_across) * visibility_.columns() + column]);
        }
        image.at(x, y) = to_pixel(sum / samples_per_pixel);
      }
    }
  }

 private:
  Color shade(int column, int row, int sample, const VisibilitySample& seen) const {
    if (seen.kind == VisibilitySample::nothing) return backdrop_color;
    const Vec3d ray = visibility_.ray(column, row);
    const std::uint64_t noise =
        mix_bits(static_cast<std::uint64_t>(row) * visibility_.columns() + column);
    const double depth = 1.0 / seen.inverse_depth;
    if (seen.kind == VisibilitySample::ground)
      return shade_ground(flat_.grounds[seen.index], ray, depth, sample, noise);
    if (seen.kind == VisibilitySample::triangle)
      return shade_triangle(seen.index, ray, depth, sample, noise);
    const FlatScene::SphereInstance& sphere = flat_.spheres[seen.index];
    const Vec3d point = flat_.eye + ray * depth;
    const Vec3d outward = point - sphere.center;
    const Vec3d normal = normalized(length_squared(outward) > 0 ? outward : -ray);
    return scaled(sphere.instance->color, lighting_.light_at(point, normal, normal, sample, noise));
  }

  Color shade_ground(const GroundPlane& ground, const Vec3d& ray, double depth, int sample,
                     std::uint64_t noise) const {
    const Vec3d point = flat_.eye + ray * depth;
    const Vec3d along = perpendicular(ground.normal);
    const double half_line = 0.6 * depth / camera_.focal_length;
    Color color = ground_color;
    for (const Vec3d& axis : {along, cross(ground.normal, along)}) {
      const double steps = dot(point - ground.point, axis) / grid_step_;
      if (abs(steps - std::floor(steps + 0.5)) * grid_step_ < half_line)
        color = ground_color * 0.8f;
    }
    const Color lit =
        scaled(color, lighting_.light_at(point, ground.normal, ground.normal, sample, noise));
    const double far = max(length(point) - 1, 0.0) / 2;
    return mixed(backdrop_color, lit, static_cast<float>(1 / (1 + far * far)));
  }

  Color shade_triangle(std::int32_t index, const Vec3d& ray, double depth, int sample,
                       std::uint64_t noise) const {
    const auto& [instance, source] = flat_.sources[index];
    const Facet& facet = instance->mesh->facets[source];
    const Triangle& triangle = flat_.mesh.triangles[index];
    const Vec3d area_normal = flat_.area_normal(index);
    if (length_squared(area_normal) == 0) return instance->color;

    // The eye and each edge span a plane. The ray's distances from the three give the barycentric
    // weights, and how many pixels away each edge is.
    Vec3d weights{};
    unsigned near_edges = 0;
    for (int edge = 0; edge < 3; ++edge) {
      const Vec3d side = cross(flat_.mesh.vertices[triangle[edge]] - flat_.eye,
                               flat_.mesh.vertices[triangle[(edge + 1) % 3]] - flat_.eye);
      const double volume = abs(dot(side, ray));
      weights[(edge + 2) % 3] = volume;
      const double width =
          (instance->marks_defects && (facet.open_edges >> edge & 1U) != 0 ? 2 : 0.55) /
          camera_.focal_length;
      if (volume * volume < width * width * length_squared(side)) near_edges |= 1U << edge;
    }
    const Vec3f share = to_float(weights / max(weights.x + weights.y + weights.z, 1e-300));
    const bool is_back = dot(area_normal, ray) > 0;

    Color color = instance->mesh->base_color_at(source, share).value_or(instance->color);
    if (!instance->mesh->facet_colors.empty()) color = instance->mesh->facet_colors[source];
    if (facet.cut) color = mixed(color, cut_color, 0.38f);
    if ((near_edges & facet.lines) != 0) color = color * 0.45f;
    if (instance->marks_defects && is_back) color = mixed(color, defect_color, 0.6f);
    if (instance->marks_defects && (near_edges & facet.open_edges) != 0) return defect_color;

    const double side = is_back ? -1 : 1;
    const Vec3f smooth =
        facet.normals[0] * share.x + facet.normals[1] * share.y + facet.normals[2] * share.z;
    const Vec3d plane = normalized(area_normal) * side;
    const Vec3d normal =
        length_squared(smooth) > 0
            ? normalized(rotate(instance->pose.orientation, to_double(smooth))) * side
            : plane;
    return scaled(color, lighting_.light_at(flat_.eye + ray * depth, plane, normal, sample, noise));
  }

  const Camera& camera_;
  FlatScene flat_;
  Lighting lighting_;
  VisibilityBuffer visibility_;
  double grid_step_;  ///< A power of ten of metres, in focus radii.
};

}  // namespace

Image draw_scene(const RenderScene& scene, const Camera& camera) {
  const SceneShader shader(scene, camera);
  Image image(camera.width, camera.height);
  for_each_band(camera, [&](int top, int bottom) { shader.shade_rows(image, top, bottom); });
  draw_strokes(scene, camera, image);
  return image;
}

}  // namespace kiln

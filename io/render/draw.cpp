// Two passes over each band of rows: find the nearest triangle at every sample, then shade it.
#include "io/render/draw.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/hash.h"
#include "core/threads.h"
#include "io/render/lighting.h"
#include "io/render/raster.h"

namespace kiln {
namespace {

constexpr int band_rows = 32;
constexpr double near_depth = 0.01;  // In focus radii.

constexpr Color backdrop_color{0.80f, 0.83f, 0.87f};
constexpr Color ground_color{0.66f, 0.665f, 0.67f};
constexpr Color cut_color{0.86f, 0.82f, 0.74f};
constexpr Color fault_color{0.75f, 0.03f, 0.04f};

Color mixed(const Color& a, const Color& b, float share_of_b) { return a + (b - a) * share_of_b; }

struct NearestTriangle {
  float inverse_depth = 0;
  std::int32_t triangle = -1;
};

class StagePainter {
 public:
  StagePainter(const Stage& stage, const Camera& camera)
      : camera_(camera),
        scenery_(stage, camera),
        lighting_(scenery_, camera),
        columns_(camera.width * samples_across),
        focal_length_(camera.focal_length * samples_across),
        middle_{(columns_ - 1) / 2.0, (camera.height * samples_across - 1) / 2.0, 0},
        grid_step_(std::pow(10.0, std::floor(std::log10(camera.focus_radius * 0.8))) /
                   camera.focus_radius) {
    for (const Vec3d& vertex : scenery_.mesh.vertices) {
      seen_.push_back(camera.axes.project(vertex - scenery_.eye));
      on_screen_.push_back(to_screen(seen_.back()));
    }
  }

  void paint_rows(Image& image, int top, int bottom) const {
    const std::vector<NearestTriangle> nearest =
        find_nearest(top * samples_across, bottom * samples_across);
    for (int y = top; y < bottom; ++y) {
      for (int x = 0; x < image.width; ++x) {
        Color sum{};
        for (int sample = 0; sample < samples_per_pixel; ++sample) {
          const int column = x * samples_across + sample % samples_across;
          const int row = y * samples_across + sample / samples_across;
          sum +=
              shade(column, row, sample, nearest[(row - top * samples_across) * columns_ + column]);
        }
        image.at(x, y) = to_pixel(sum / samples_per_pixel);
      }
    }
  }

 private:
  /// The sample's column and row, and the inverse depth, which is linear on the screen.
  Vec3d to_screen(const Vec3d& seen) const {
    return middle_ + Vec3d{focal_length_ * seen.x, -focal_length_ * seen.y, 1} / seen.z;
  }

  /// The corners on the screen of the part of a triangle that lies beyond the near plane.
  int clip_to_screen(const Triangle& triangle, std::array<Vec3d, 4>& corners) const {
    int count = 0;
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3d& a = seen_[triangle[corner]];
      const Vec3d& b = seen_[triangle[(corner + 1) % 3]];
      if (a.z >= near_depth) corners[count++] = on_screen_[triangle[corner]];
      if ((a.z >= near_depth) != (b.z >= near_depth)) {
        corners[count++] = to_screen(a + (b - a) * ((near_depth - a.z) / (b.z - a.z)));
      }
    }
    return count;
  }

  std::vector<NearestTriangle> find_nearest(int top, int bottom) const {
    std::vector<NearestTriangle> nearest(static_cast<std::size_t>(bottom - top) * columns_);
    std::array<Vec3d, 4> corners{};
    for (std::int32_t index = 0; index < std::ssize(scenery_.mesh.triangles); ++index) {
      const Triangle& triangle = scenery_.mesh.triangles[index];
      if (scenery_.is_cut_away(index, scenery_.mesh.vertices[triangle[0]] - scenery_.eye)) continue;
      const int count = clip_to_screen(triangle, corners);
      for (int corner = 2; corner < count; ++corner) {
        rasterise(corners[0], corners[corner - 1], corners[corner], columns_, top, bottom,
                  [&](int x, int y, float inverse_depth) {
                    NearestTriangle& here = nearest[(y - top) * columns_ + x];
                    if (inverse_depth > here.inverse_depth) here = {inverse_depth, index};
                  });
      }
    }
    return nearest;
  }

  Color shade(int column, int row, int sample, const NearestTriangle& nearest) const {
    const ViewAxes& axes = camera_.axes;
    const Vec3d ray = axes.forward + axes.right * ((column - middle_.x) / focal_length_) -
                      axes.up * ((row - middle_.y) / focal_length_);
    const std::uint64_t noise = mix_bits(static_cast<std::uint64_t>(row) * columns_ + column);

    // A flat mesh that lies in the ground is drawn in front of it.
    double depth = nearest.triangle < 0 ? std::numeric_limits<double>::infinity()
                                        : 0.9999 / nearest.inverse_depth;
    const Ground* ground = nullptr;
    for (const Ground& each : scenery_.grounds) {
      const double distance = dot(each.point - scenery_.eye, each.normal) / dot(ray, each.normal);
      if (distance > 0 && distance < depth) {
        depth = distance;
        ground = &each;
      }
    }
    if (ground != nullptr) return shade_ground(*ground, ray, depth, sample, noise);
    if (nearest.triangle < 0) return backdrop_color;
    return shade_triangle(nearest.triangle, ray, 1.0 / nearest.inverse_depth, sample, noise);
  }

  Color shade_ground(const Ground& ground, const Vec3d& ray, double depth, int sample,
                     std::uint64_t noise) const {
    const Vec3d point = scenery_.eye + ray * depth;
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
    const auto& [placed, source] = scenery_.sources[index];
    const Facet& facet = placed->figure->facets[source];
    const Triangle& triangle = scenery_.mesh.triangles[index];
    const Vec3d area_normal = scenery_.area_normal(index);
    if (length_squared(area_normal) == 0) return placed->color;

    // The eye and each edge span a plane. The ray's distances from the three give the barycentric
    // weights, and how many pixels away each edge is.
    Vec3d weights{};
    unsigned near_edges = 0;
    for (int edge = 0; edge < 3; ++edge) {
      const Vec3d side = cross(scenery_.mesh.vertices[triangle[edge]] - scenery_.eye,
                               scenery_.mesh.vertices[triangle[(edge + 1) % 3]] - scenery_.eye);
      const double volume = abs(dot(side, ray));
      weights[(edge + 2) % 3] = volume;
      const double width =
          (placed->marks_faults && (facet.open_edges >> edge & 1U) != 0 ? 2 : 0.55) /
          camera_.focal_length;
      if (volume * volume < width * width * length_squared(side)) near_edges |= 1U << edge;
    }
    const Vec3f share = to_float(weights / max(weights.x + weights.y + weights.z, 1e-300));
    const bool is_back = dot(area_normal, ray) > 0;

    Color color = placed->figure->paint_at(source, share).value_or(placed->color);
    if (facet.cut) color = mixed(color, cut_color, 0.38f);
    if ((near_edges & facet.lines) != 0) color = color * 0.45f;
    if (placed->marks_faults && is_back) color = mixed(color, fault_color, 0.6f);
    if (placed->marks_faults && (near_edges & facet.open_edges) != 0) return fault_color;

    const double side = is_back ? -1 : 1;
    const Vec3f smooth =
        facet.normals[0] * share.x + facet.normals[1] * share.y + facet.normals[2] * share.z;
    const Vec3d plane = normalized(area_normal) * side;
    const Vec3d normal =
        length_squared(smooth) > 0
            ? normalized(rotate(placed->pose.orientation, to_double(smooth))) * side
            : plane;
    return scaled(color,
                  lighting_.light_at(scenery_.eye + ray * depth, plane, normal, sample, noise));
  }

  const Camera& camera_;
  Scenery scenery_;
  Lighting lighting_;
  int columns_;  ///< This and the next two count samples, not pixels.
  double focal_length_;
  Vec3d middle_;
  double grid_step_;         ///< A power of ten of metres, in focus radii.
  std::vector<Vec3d> seen_;  ///< The vertices along the camera's axes.
  std::vector<Vec3d> on_screen_;
};

}  // namespace

Image draw_stage(const Stage& stage, const Camera& camera) {
  const StagePainter painter(stage, camera);
  Image image(camera.width, camera.height);
  parallel_for((camera.height + band_rows - 1) / band_rows, [&](std::size_t band) {
    const int top = static_cast<int>(band) * band_rows;
    painter.paint_rows(image, top, std::min(top + band_rows, camera.height));
  });
  return image;
}

}  // namespace kiln

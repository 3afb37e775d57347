#include "render/visibility_buffer.h"

#include <algorithm>

#include "core/bounds.h"
#include "core/threads.h"
#include "render/raster.h"

namespace kiln {
namespace {

std::int32_t segment_of(const FlatScene& flat, const VisibilitySample& seen) {
  if (seen.kind == VisibilitySample::triangle) return flat.sources[seen.index].instance->segment;
  if (seen.kind == VisibilitySample::sphere) return flat.spheres[seen.index].instance->segment;
  return flat.grounds[seen.index].segment;
}

}  // namespace

struct VisibilityBuffer::Band {
  /// Keeps the fragment if its inverse depth, times `depth_bias`, is the largest so far.
  void depth_test(int x, int y, const VisibilitySample& fragment, float depth_bias = 1) {
    VisibilitySample& here = nearest[(y - top) * columns + x];
    if (fragment.inverse_depth * depth_bias > here.inverse_depth) here = fragment;
  }

  int top;
  int bottom;
  int columns;
  std::vector<VisibilitySample> nearest;
};

VisibilityBuffer::VisibilityBuffer(const FlatScene& flat, const Camera& camera, int samples)
    : flat_(flat),
      axes_(camera.axes),
      columns_(camera.width * samples),
      focal_length_(camera.focal_length * samples),
      middle_{(columns_ - 1) / 2.0, (camera.height * samples - 1) / 2.0, 0} {
  for (const Vec3d& vertex : flat.mesh.vertices) {
    in_view_.push_back(axes_.project(vertex - flat.eye));
    on_screen_.push_back(to_screen(in_view_.back()));
  }
}

Vec3d VisibilityBuffer::ray(int column, int row) const {
  return axes_.forward + axes_.right * ((column - middle_.x) / focal_length_) -
         axes_.up * ((row - middle_.y) / focal_length_);
}

std::vector<VisibilitySample> VisibilityBuffer::rows(int top, int bottom) const {
  Band band{top, bottom, columns_};
  band.nearest.resize(static_cast<std::size_t>(bottom - top) * columns_);
  rasterise_triangles(band);
  for (std::int32_t sphere = 0; sphere < std::ssize(flat_.spheres); ++sphere)
    rasterise_sphere(sphere, band);
  for (std::int32_t ground = 0; ground < std::ssize(flat_.grounds); ++ground)
    rasterise_ground(ground, band);
  return std::move(band.nearest);
}

/// The column, the row, and the inverse depth, which is linear on the screen.
Vec3d VisibilityBuffer::to_screen(const Vec3d& seen) const {
  return middle_ + Vec3d{focal_length_ * seen.x, -focal_length_ * seen.y, 1} / seen.z;
}

/// The corners on the screen of the part of a triangle that lies beyond the near plane.
int VisibilityBuffer::clip_to_screen(const Triangle& triangle,
                                     std::array<Vec3d, 4>& corners) const {
  int count = 0;
  for (int corner = 0; corner < 3; ++corner) {
    const Vec3d& a = in_view_[triangle[corner]];
    const Vec3d& b = in_view_[triangle[(corner + 1) % 3]];
    if (a.z >= near_depth) corners[count++] = on_screen_[triangle[corner]];
    if ((a.z >= near_depth) != (b.z >= near_depth)) {
      corners[count++] = to_screen(a + (b - a) * ((near_depth - a.z) / (b.z - a.z)));
    }
  }
  return count;
}

void VisibilityBuffer::rasterise_triangles(Band& band) const {
  std::array<Vec3d, 4> corners{};
  for (std::int32_t index = 0; index < std::ssize(flat_.mesh.triangles); ++index) {
    const Triangle& triangle = flat_.mesh.triangles[index];
    if (flat_.is_culled(index, flat_.mesh.vertices[triangle[0]] - flat_.eye)) continue;
    const int count = clip_to_screen(triangle, corners);
    for (int corner = 2; corner < count; ++corner) {
      rasterise(corners[0], corners[corner - 1], corners[corner], columns_, band.top, band.bottom,
                [&](int x, int y, float inverse_depth) {
                  band.depth_test(x, y, {inverse_depth, index, VisibilitySample::triangle});
                });
    }
  }
}

/// The depth t is the lesser root of |t ray - center|^2 = radius^2.
void VisibilityBuffer::rasterise_sphere(std::int32_t index, Band& band) const {
  const double radius = flat_.spheres[index].radius;
  const Vec3d center = flat_.spheres[index].center - flat_.eye;
  const Vec3d seen = axes_.project(center);
  if (seen.z + radius < near_depth) return;
  Boundsd box = Boundsd::empty();  // The screen bounds of the sphere's AABB.
  for (const double depth : {max(seen.z - radius, near_depth), seen.z + radius}) {
    for (const double side : {-radius, radius})
      box = merged(box, to_screen({seen.x + side, seen.y + side, depth}));
  }
  const int right = clamped_ceil(box.high.x, 0, columns_);
  const int bottom = clamped_ceil(box.high.y, band.top, band.bottom);
  for (int y = clamped_ceil(box.low.y, band.top, band.bottom); y < bottom; ++y) {
    for (int x = clamped_ceil(box.low.x, 0, columns_); x < right; ++x) {
      const Vec3d direction = ray(x, y);
      const double square = length_squared(direction);
      const double inside = square * radius * radius - length_squared(cross(direction, center));
      if (inside <= 0) continue;
      const double depth = (dot(direction, center) - sqrt(inside)) / square;
      if (depth >= near_depth)
        band.depth_test(x, y, {static_cast<float>(1 / depth), index, VisibilitySample::sphere});
    }
  }
}

void VisibilityBuffer::rasterise_ground(std::int32_t index, Band& band) const {
  constexpr float depth_bias = 0.9999F;  // A flat mesh that lies in the ground is in front of it.
  const GroundPlane& ground = flat_.grounds[index];
  const Vec3d slope = ground.normal / dot(ground.point - flat_.eye, ground.normal);
  const double across = dot(axes_.right, slope) / focal_length_;
  for (int y = band.top; y < band.bottom; ++y) {
    const double leftmost = dot(ray(0, y), slope);
    for (int x = 0; x < columns_; ++x) {
      band.depth_test(x, y,
                      {static_cast<float>(leftmost + across * x), index, VisibilitySample::ground},
                      depth_bias);
    }
  }
}

void for_each_band(const Camera& camera, const std::function<void(int, int)>& work) {
  constexpr int band_rows = 32;
  parallel_for((camera.height + band_rows - 1) / band_rows, [&](std::size_t band) {
    const int top = static_cast<int>(band) * band_rows;
    work(top, std::min(top + band_rows, camera.height));
  });
}

DepthAndSegments::DepthAndSegments(const RenderScene& scene, const Camera& camera)
    : depth(static_cast<std::size_t>(camera.width) * camera.height), segment(depth.size()) {
  // Rounding would otherwise put the horizon's own row at some enormous depth.
  constexpr float least_inverse_depth = 1e-9F;
  const FlatScene flat(scene, camera);
  const VisibilityBuffer visibility(flat, camera, 1);
  for_each_band(camera, [&](int top, int bottom) {
    std::size_t pixel = static_cast<std::size_t>(top) * camera.width;
    for (const VisibilitySample& seen : visibility.rows(top, bottom)) {
      if (seen.inverse_depth > least_inverse_depth) {
        depth[pixel] = static_cast<float>(camera.focus_radius / seen.inverse_depth);
        segment[pixel] = segment_of(flat, seen);
      }
      ++pixel;
    }
  });
}

}  // namespace kiln

#include "io/render/sight.h"

#include <algorithm>

#include "core/bounds.h"
#include "core/threads.h"
#include "io/render/raster.h"

namespace kiln {
namespace {

std::int32_t segment_of(const Scenery& scenery, const Sighting& seen) {
  if (seen.kind == Sighting::triangle) return scenery.sources[seen.index].placed->segment;
  if (seen.kind == Sighting::ball) return scenery.balls[seen.index].placed->segment;
  return scenery.grounds[seen.index].segment;
}

}  // namespace

struct Sight::Band {
  /// Keeps what is offered if its inverse depth, times `handicap`, is the largest so far.
  void offer(int x, int y, const Sighting& offered, float handicap = 1) {
    Sighting& here = nearest[(y - top) * columns + x];
    if (offered.inverse_depth * handicap > here.inverse_depth) here = offered;
  }

  int top;
  int bottom;
  int columns;
  std::vector<Sighting> nearest;
};

Sight::Sight(const Scenery& scenery, const Camera& camera, int samples)
    : scenery_(scenery),
      axes_(camera.axes),
      columns_(camera.width * samples),
      focal_length_(camera.focal_length * samples),
      middle_{(columns_ - 1) / 2.0, (camera.height * samples - 1) / 2.0, 0} {
  for (const Vec3d& vertex : scenery.mesh.vertices) {
    seen_.push_back(axes_.project(vertex - scenery.eye));
    on_screen_.push_back(to_screen(seen_.back()));
  }
}

Vec3d Sight::ray(int column, int row) const {
  return axes_.forward + axes_.right * ((column - middle_.x) / focal_length_) -
         axes_.up * ((row - middle_.y) / focal_length_);
}

std::vector<Sighting> Sight::look(int top, int bottom) const {
  Band band{top, bottom, columns_};
  band.nearest.resize(static_cast<std::size_t>(bottom - top) * columns_);
  find_triangles(band);
  for (std::int32_t ball = 0; ball < std::ssize(scenery_.balls); ++ball) find_ball(ball, band);
  for (std::int32_t ground = 0; ground < std::ssize(scenery_.grounds); ++ground)
    find_ground(ground, band);
  return std::move(band.nearest);
}

/// The column, the row, and the inverse depth, which is linear on the screen.
Vec3d Sight::to_screen(const Vec3d& seen) const {
  return middle_ + Vec3d{focal_length_ * seen.x, -focal_length_ * seen.y, 1} / seen.z;
}

/// The corners on the screen of the part of a triangle that lies beyond the near plane.
int Sight::clip_to_screen(const Triangle& triangle, std::array<Vec3d, 4>& corners) const {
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

void Sight::find_triangles(Band& band) const {
  std::array<Vec3d, 4> corners{};
  for (std::int32_t index = 0; index < std::ssize(scenery_.mesh.triangles); ++index) {
    const Triangle& triangle = scenery_.mesh.triangles[index];
    if (scenery_.is_cut_away(index, scenery_.mesh.vertices[triangle[0]] - scenery_.eye)) continue;
    const int count = clip_to_screen(triangle, corners);
    for (int corner = 2; corner < count; ++corner) {
      rasterise(corners[0], corners[corner - 1], corners[corner], columns_, band.top, band.bottom,
                [&](int x, int y, float inverse_depth) {
                  band.offer(x, y, {inverse_depth, index, Sighting::triangle});
                });
    }
  }
}

/// The depth t is the lesser root of |t ray - center|^2 = radius^2.
void Sight::find_ball(std::int32_t index, Band& band) const {
  const double radius = scenery_.balls[index].radius;
  const Vec3d center = scenery_.balls[index].center - scenery_.eye;
  const Vec3d seen = axes_.project(center);
  if (seen.z + radius < near_depth) return;
  Boundsd box = Boundsd::empty();  // On the screen, of the cube around the ball.
  for (const double depth : {max(seen.z - radius, near_depth), seen.z + radius}) {
    for (const double side : {-radius, radius})
      box = merged(box, to_screen({seen.x + side, seen.y + side, depth}));
  }
  const int right = next_whole(box.high.x, 0, columns_);
  const int bottom = next_whole(box.high.y, band.top, band.bottom);
  for (int y = next_whole(box.low.y, band.top, band.bottom); y < bottom; ++y) {
    for (int x = next_whole(box.low.x, 0, columns_); x < right; ++x) {
      const Vec3d direction = ray(x, y);
      const double square = length_squared(direction);
      const double inside = square * radius * radius - length_squared(cross(direction, center));
      if (inside <= 0) continue;
      const double depth = (dot(direction, center) - sqrt(inside)) / square;
      if (depth >= near_depth)
        band.offer(x, y, {static_cast<float>(1 / depth), index, Sighting::ball});
    }
  }
}

void Sight::find_ground(std::int32_t index, Band& band) const {
  constexpr float handicap = 0.9999F;  // A flat mesh that lies in the ground is in front of it.
  const Ground& ground = scenery_.grounds[index];
  const Vec3d slope = ground.normal / dot(ground.point - scenery_.eye, ground.normal);
  const double across = dot(axes_.right, slope) / focal_length_;
  for (int y = band.top; y < band.bottom; ++y) {
    const double leftmost = dot(ray(0, y), slope);
    for (int x = 0; x < columns_; ++x) {
      band.offer(x, y, {static_cast<float>(leftmost + across * x), index, Sighting::ground},
                 handicap);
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

SurfaceMap::SurfaceMap(const Stage& stage, const Camera& camera)
    : depth(static_cast<std::size_t>(camera.width) * camera.height), segment(depth.size()) {
  // Rounding would otherwise put the horizon's own row at some enormous depth.
  constexpr float least_inverse_depth = 1e-9F;
  const Scenery scenery(stage, camera);
  const Sight sight(scenery, camera, 1);
  for_each_band(camera, [&](int top, int bottom) {
    std::size_t pixel = static_cast<std::size_t>(top) * camera.width;
    for (const Sighting& seen : sight.look(top, bottom)) {
      if (seen.inverse_depth > least_inverse_depth) {
        depth[pixel] = static_cast<float>(camera.focus_radius / seen.inverse_depth);
        segment[pixel] = segment_of(scenery, seen);
      }
      ++pixel;
    }
  });
}

}  // namespace kiln

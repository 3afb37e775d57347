#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

/// The volume of a convex hull that grows, for searches that compare thousands of them.
///
/// It is Quickhull (Barber, Dobkin and Huhdanpaa 1996) that ignores points near the hull, so it
/// reads a little low. It yields no faces, so rounding cannot spoil a stored hull.
class HullEstimate {
 public:
  /// Points within `slack` of the hull are ignored.
  explicit HullEstimate(double slack) : slack_(slack) {}

  void add(std::span<const Vec3d> points);

  /// 0 while the points are flat.
  [[nodiscard]] double volume() const { return six_volumes_ / 6; }

  /// The points that the hull rests on.
  [[nodiscard]] std::vector<Vec3d> vertices() const;

 private:
  struct Plane {
    Vec3d normal;
    double offset;
  };
  struct Face {
    Triangle corners;
    double twice_area;
    std::int32_t outside = -1;  ///< A list of the points beyond it, the farthest first.
    double farthest = 0;
  };

  bool start();
  void add_face(std::int32_t a, std::int32_t b, std::int32_t c);
  void assign(std::int32_t point, std::size_t first_face);
  void insert(std::int32_t point);

  double slack_;
  double six_volumes_ = 0;
  std::vector<Vec3d> points_;
  std::vector<std::int32_t> next_outside_;
  std::vector<Plane> planes_;
  std::vector<Face> faces_;
  std::vector<Face> removed_;
};

double estimate_hull_volume(std::span<const Vec3d> points, double slack);

}  // namespace kiln

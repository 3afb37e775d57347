// Garland and Heckbert 1997, "Surface Simplification Using Quadric Error Metrics", with the link
// condition of Dey et al. 1999, "Topology Preserving Edge Contraction".
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "cook/mesh_edit.h"
#include "core/matrix.h"

namespace kiln {

/// A weighted sum of squared distances to planes: x^T a x + 2 b^T x + c.
struct ErrorQuadric {
  Mat3d a{};
  Vec3d b{};
  double c = 0;

  static ErrorQuadric of_plane(const Vec3d& normal, const Vec3d& point, double weight) {
    const double d = -dot(normal, point);
    return {outer(normal, normal) * weight, normal * (d * weight), d * d * weight};
  }
  ErrorQuadric operator+(const ErrorQuadric& q) const { return {a + q.a, b + q.b, c + q.c}; }
  double at(const Vec3d& x) const { return dot(x, a * x + b * 2) + c; }

  /// A weak pull towards `near` settles the directions that the planes leave free.
  Vec3d lowest_point(const Vec3d& near) const {
    const double scale = 1 / trace(a);
    return near - inverse(a * scale + Mat3d::identity() * 1e-4) * ((a * near + b) * scale);
  }
};

/// A mesh whose edges collapse, while each vertex remembers the planes that it stands in for.
class QuadricMesh {
 public:
  using Corners = std::array<Vec3f, 3>;
  enum class PlaneWeight : std::uint8_t { one, area };

  QuadricMesh(Mesh mesh, PlaneWeight weight);

  std::int32_t vertex_count() const { return static_cast<std::int32_t>(fans_.size()); }
  std::int64_t triangle_count() const { return triangles_left_; }
  /// Counts some triangles that have collapsed, too.
  std::size_t fan_size(std::int32_t vertex) const { return fans_[vertex].size(); }
  const Vec3f& point(std::int32_t vertex) const { return mesh_.vertices[vertex]; }

  /// Quadrics work from the middle of the mesh, since they lose digits far from their origin.
  const ErrorQuadric& quadric(std::int32_t vertex) const { return quadrics_[vertex]; }
  Vec3d position(std::int32_t vertex) const { return to_double(point(vertex)) - origin_; }
  Vec3f point_at(const Vec3d& position) const { return to_float(position + origin_); }

  /// Each once. The next call overwrites them.
  std::span<const std::int32_t> neighbours(std::int32_t vertex);

  /// Whether there is an edge from `a` to `b` whose collapse pinches nothing and closes no hole.
  bool keeps_topology(std::int32_t a, std::int32_t b);

  /// Whether `accepts(before, after)` for each triangle at `moved` that would outlive the collapse
  /// of its edge to `other` into `target`.
  template <class Accepts>
  bool keeps_shape(std::int32_t moved, std::int32_t other, const Vec3f& target,
                   const Accepts& accepts) const {
    return std::ranges::all_of(fans_[moved], [&](std::int32_t t) {
      const Triangle& triangle = mesh_.triangles[t];
      if (has_repeated_corner(triangle) || has_corner(triangle, other)) return true;
      const Corners before{point(triangle[0]), point(triangle[1]), point(triangle[2])};
      Corners after = before;
      after[std::ranges::find(triangle, moved) - triangle.begin()] = target;
      return accepts(before, after);
    });
  }

  /// Twice the area, along the normal.
  static Vec3d area_of(const Corners& c) {
    return cross(to_double(c[1]) - to_double(c[0]), to_double(c[2]) - to_double(c[0]));
  }

  void collapse(std::int32_t kept, std::int32_t gone, const Vec3f& target);

  Mesh finish() &&;

 private:
  static bool has_corner(const Triangle& t, std::int32_t vertex) {
    return t[0] == vertex || t[1] == vertex || t[2] == vertex;
  }
  bool has_triangle(std::int32_t a, std::int32_t b, std::int32_t c) const;

  Mesh mesh_;
  Vec3d origin_;
  std::int64_t triangles_left_;
  std::vector<ErrorQuadric> quadrics_;
  /// The triangles at each vertex. A collapsed one has a repeated corner, and may still be listed.
  std::vector<std::vector<std::int32_t>> fans_;
  std::vector<bool> on_border_;
  std::vector<std::int64_t> last_listed_;  ///< For each vertex: in which call of neighbours().
  std::int64_t listings_ = 0;
  std::vector<std::int32_t> listed_;
};

}  // namespace kiln

// Closest-point, segment and winding-number queries on a BVH of triangles. They are thread-safe.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "cook/box_tree.h"
#include "cook/mesh.h"
#include "cook/triangle.h"
#include "core/matrix.h"

namespace kiln {

class TriangleTree {
 public:
  struct Contact {
    std::int32_t triangle;
    Vec3d point;
  };

  explicit TriangleTree(const Mesh& mesh);

  const std::vector<Corners>& triangles() const { return triangles_; }

  /// Calls `visit(triangle)` for each triangle whose box meets that of a segment.
  template <class Visit>
  void for_each_near_segment(const Vec3d& from, const Vec3d& to, const Visit& visit) const {
    if (tree_) tree_->for_each_overlap({to_float(min(from, to)), to_float(max(from, to))}, visit);
  }

  std::optional<Contact> nearest(const Vec3d& point,
                                 double reach = std::numeric_limits<double>::infinity()) const;

  std::optional<Contact> first_crossing(const Vec3d& from, const Vec3d& to) const;

  /// 1 inside a closed mesh and 0 outside; it fades smoothly across a hole. Good to a few percent.
  /// Barill et al. 2018, "Fast Winding Numbers for Soups and Clouds".
  double winding_number(const Vec3d& point) const;

 private:
  /// How a node's triangles look from afar: the first two terms of a Taylor series about `center`.
  struct Expansion {
    Vec3d center{};
    double far_squared = 0;  ///< The series serves beyond this squared distance.
    Vec3d area{};
    Mat3d moment{};
  };

  void expand(std::int32_t node);
  double solid_angle(std::int32_t node, const Vec3d& point) const;

  std::vector<Corners> triangles_;
  std::optional<BoxTree> tree_;        ///< None without triangles.
  std::vector<Expansion> expansions_;  ///< One for each node.
};

}  // namespace kiln

// A deformable's surface on its way from the safe state to Newton's iterate, with its BVH.
#pragma once

#include "core/bounds.h"
#include "simulate/systems/elastic/elements/elements.h"

namespace kiln::elastic {

/// Places and their displacements are bounded apart, so that a motion which two things share does
/// not make their boxes overlap.
struct Sweep {
  KILN_INLINE static Sweep of(const Vec3d& from, const Vec3d& to) {
    return {{from, from}, {to - from, to - from}};
  }
  /// All that it passes through.
  Boundsd whole() const {
    return {at.low + min(moved.low, Vec3d{}), at.high + max(moved.high, Vec3d{})};
  }

  Boundsd at, moved;
};

KILN_INLINE Sweep joined(const Sweep& a, const Sweep& b) {
  return {merged(a.at, b.at), merged(a.moved, b.moved)};
}

KILN_INLINE bool may_meet(const Sweep& a, const Sweep& b, double reach) {
  KILN_UNROLL
  for (int k = 0; k < 3; ++k) {
    if (a.at.low[k] - b.at.high[k] + min(a.moved.low[k] - b.moved.high[k], 0.0) > reach ||
        b.at.low[k] - a.at.high[k] + min(b.moved.low[k] - a.moved.high[k], 0.0) > reach)
      return false;
  }
  return true;
}

class SweptSurface {
 public:
  enum class Purpose : std::uint8_t { contact, queries };

  /// `nodes_at` are those at the start, in the safe state and at the iterate.
  void refit(const Deformable& own, const std::array<const Vec3d*, 3>& nodes_at,
             ConstSpan<double> tensions, Purpose purpose);

  /// Calls `visit(primitive)` for those whose Sweep passes `reaches`, as do those of the nodes
  /// above, until it returns false. Returns whether it never did.
  template <class Reaches, class Visit>
  bool walk(Reaches reaches, Visit visit) const {
    std::int32_t node = 1;
    while (true) {
      const bool is_near = reaches(nodes[node]);
      if (is_near && node < surface->leaves) {
        node *= 2;
        continue;
      }
      const Range own = is_near ? surface->leaf_primitives(node) : Range{};
      for (std::int32_t i = own.first; i < own.end(); ++i) {
        if (reaches(primitives[i]) && !visit(i)) return false;
      }
      while (node % 2 == 1) node /= 2;
      if (node++ == 0) return true;
    }
  }

  template <class Visit>
  bool for_primitives_near(const Sweep& other, double reach, Visit visit) const {
    return walk([&](const Sweep& own) { return may_meet(own, other, reach); }, visit);
  }

  /// Appends the pairs of primitives that may come within `reach`. `other` may be this one.
  void find_pairs(const SweptSurface& other, double reach,
                  std::vector<std::array<std::int32_t, 2>>& pairs) const;

  bool is_gone(std::int32_t primitive) const { return !is_torn.empty() && is_torn[primitive] != 0; }

  const Surface* surface = nullptr;
  std::vector<Vec3d> start, safe, now;  ///< Of each point.
  std::vector<Sweep> primitives, nodes;
  std::vector<std::uint8_t> is_torn;  ///< For each primitive, if any can be.

 private:
  void inset(double depth);
  Boundsd normals_of(std::int32_t primitive) const;
  bool is_too_flat_to_touch(std::int32_t a, std::int32_t b) const;
  void descend(std::int32_t a, const SweptSurface& other, std::int32_t b, double reach,
               std::vector<std::array<std::int32_t, 2>>& pairs) const;

  std::vector<Boundsd> normals_;  ///< For each node, of all the unit normals on the way.
};

}  // namespace kiln::elastic

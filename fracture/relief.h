// Bumps on a cell's wall: a height field of flat triangles over a square grid.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cook/polyhedron.h"

namespace kiln {

/// A field without edges. Walls that take their reliefs from the same one join up.
struct Noise {
  int axis = 0;  ///< Heights lie along it, and the grid across it.
  double amplitude = 0;
  double step = 0;  ///< The grid spacing [m].
  Vec3d origin{};   ///< A node of the grid.
  std::uint64_t seed = 0;
};

/// Grid steps across a bump.
inline constexpr int steps_per_bump = 3;

/// The part of a noise field that covers a box.
class Relief {
 public:
  Relief(const Noise& noise, const Boundsd& box);

  [[nodiscard]] std::int32_t facet_count() const { return 2 * squares_[0] * squares_[1]; }

  /// The normal of a facet, where the relief is laid on a plane with this normal.
  [[nodiscard]] Vec3d facet_normal(std::int32_t facet, const Vec3d& normal) const;

  /// Like clip(), with the relief laid on the plane. The shape must lie over the relief's box.
  /// The cut's faces are labelled from `first_cap` downwards, by facet.
  void clip(Polyhedron& shape, const HalfSpace& keep, std::int32_t first_cap,
            double tolerance) const;

 private:
  /// In steps from the first node.
  [[nodiscard]] std::array<double, 2> place_of(const Vec3d& point) const;
  [[nodiscard]] std::int32_t facet_at(const Vec3d& point) const;
  /// The height at the low corner of a facet's square, and its rise in a step each way.
  [[nodiscard]] std::array<double, 3> plane_of(std::int32_t facet) const;
  [[nodiscard]] double height_at(const Vec3d& point) const;

  int axis_;
  double step_;
  std::array<double, 2> corner_{};
  std::array<std::int32_t, 2> squares_{};
  std::vector<double> heights_;
};

}  // namespace kiln

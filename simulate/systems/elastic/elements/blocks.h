// The unknowns of an island, and the linear system of one Newton iteration. World frame.
#pragma once

#include <span>

#include "core/span.h"
#include "simulate/systems/elastic/algebra/block_matrix.h"
#include "simulate/systems/elastic/model/state.h"

namespace kiln::elastic {

/// A block that turns has for its position the rotation vector since the sub-step began. Its step
/// is a rotation about the world's axes.
struct Blocks {
  std::int32_t size() const { return static_cast<std::int32_t>(start.size()); }

  std::vector<Vec3d> start;     ///< At the sub-step's start.
  std::vector<Vec3d> now;       ///< Newton's iterate, in which surfaces may have crossed.
  std::vector<Vec3d> safe;      ///< It follows `now` as far as none cross.
  std::vector<Vec3d> velocity;  ///< At the sub-step's start.
  std::vector<History> history;
  /// BDF2 gives the velocity (now - base) / beta, and the acceleration (that - drift) / beta.
  std::vector<Vec3d> base, drift;
  std::vector<Quatd> start_orientation, orientation;
  std::vector<double> lever;        ///< Turns a rotation into a distance [m]. 0 for a position.
  std::vector<std::uint8_t> fixed;  ///< It is pinned, or its motion is prescribed.
};

/// One block's part in the displacement of a point.
struct Term {
  KILN_INLINE Vec3d motion(const Vec3d& of_block) const {
    return (has_arm ? cross(of_block, arm) : of_block) * weight;
  }
  KILN_INLINE Vec3d load(const Vec3d& force) const {
    return (has_arm ? cross(arm, force) : force) * weight;
  }

  std::int32_t block;
  bool has_arm;  ///< The block is a rotation, about a centre from which the point lies at `arm`.
  double weight;
  Vec3d arm;  ///< For a node of a contact, the gradient of `weight` along the surface [1/m].
};

using Stencil = std::span<const Term>;

/// `of(block)` gives a block's displacement or velocity.
template <class Of>
KILN_INLINE Vec3d motion_of(Stencil stencil, Of of) {
  Vec3d sum{};
  for (const Term& term : stencil) sum += term.motion(of(term.block));
  return sum;
}

KILN_INLINE Vec3d motion_in(Stencil stencil, const std::vector<Vec3d>& values) {
  return motion_of(stencil, [&](std::int32_t block) { return values[block]; });
}

KILN_INLINE Mat3d diagonal_matrix(double value) { return Mat3d::diagonal({value, value, value}); }

/// The geometric stiffness of a rotation, where `force` pulls at `arm`. It leaves out what could
/// make it indefinite.
KILN_INLINE Mat3d arm_stiffness(const Vec3d& arm, const Vec3d& force) {
  const double square = length_squared(arm);
  const double moment = max(dot(arm, force), 0.0) + 0.5 * length(cross(arm, force));
  return square > 0 ? point_inertia(arm) * (moment / square) : Mat3d{};
}

/// matrix step = forces.
struct LinearSystem {
  KILN_INLINE void add(std::int32_t row, std::int32_t column, const Mat3d& block) {
    if ((fixed[row] | fixed[column]) == 0) matrix.add(row, column, block);
  }

  /// A spring of this stiffness between two blocks.
  KILN_INLINE void add_spring(std::int32_t a, std::int32_t b, const Mat3d& stiffness) {
    add(a, a, stiffness);
    add(b, b, stiffness);
    add(max(a, b), min(a, b), stiffness * -1.0);
  }

  void add_force(Stencil stencil, const Vec3d& force) {
    for (const Term& term : stencil) forces[term.block] += term.load(force);
  }

  /// No block may have two terms.
  void add_stiffness(Stencil stencil, const Mat3d& stiffness) {
    for (std::size_t i = 0; i < stencil.size(); ++i) {
      const Term& row = stencil[i];
      if (fixed[row.block] != 0) continue;
      const Mat3d left = row.has_arm ? skew(row.arm) * stiffness : stiffness;
      for (const Term& column : stencil.first(i + 1)) {
        add(row.block, column.block,
            (column.has_arm ? left * skew(-column.arm) : left) * (row.weight * column.weight));
      }
    }
  }

  BlockMatrix matrix;
  std::vector<Vec3d> forces;  ///< For each block. After the solve, its step.
  const std::uint8_t* fixed = nullptr;
  bool is_exact = true;  ///< Otherwise terms that may be indefinite are bounded or left out.
};

/// A stiff row that was moving against its bound when the sub-step began: see solve/substeps.cpp.
struct Impact {
  Range terms;
  Vec3d direction;
  double stiffness;  ///< As the factor has it [N/m].
  double rebound;    ///< The rate that it is to leave with [m/s].
  std::uint64_t key = 0;
};

struct Impacts {
  void add(Stencil stencil, Impact impact) {
    impact.terms = {static_cast<std::int32_t>(terms.size()),
                    static_cast<std::int32_t>(stencil.size())};
    terms.insert(terms.end(), stencil.begin(), stencil.end());
    all.push_back(impact);
  }

  std::vector<Impact> all;
  std::vector<Term> terms;
};

/// Anything slower is no impact [m/s].
inline constexpr double least_impact_speed = 0.03;

/// What the elements of a sub-step work with.
struct Substep {
  Vec3d velocity(std::int32_t block) const {
    return (blocks.now[block] - blocks.base[block]) / beta;
  }
  template <class T>
  KILN_INLINE T relaxed(const T& last, const T& next) const {
    return next * relaxation + last * (1 - relaxation);
  }

  Blocks blocks;
  LinearSystem system;
  Impacts impacts;
  double h = 0;             ///< [s]
  double beta = 0;          ///< 2 h / 3.
  double nominal_beta = 0;  ///< The same before any halving, so that no law depends on those.
  double heaviest = 0;      ///< Of the island's deformables and bodies [kg].
  double relaxation = 1;    ///< The share of the step that all unknowns take.
  /// How far the last step left some element from its law, beyond what the step itself shows [m].
  double mismatch = 0;
};

}  // namespace kiln::elastic

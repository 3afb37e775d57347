// How the links of robots hang together. All robots of a scene are one forest, which every episode
// shares. Parents come before their children in each list.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "core/span.h"

namespace kiln {

/// A link's joint first slides along some axes, and then turns about none, one or three (a ball).
/// Every axis is fixed in the parent. A floating root has all six, along the world's axes and
/// through its centre of mass.
struct RobotLink {
  std::int32_t parent = -1;
  std::int32_t root = 0;
  Posef origin = Posef::identity();  ///< Of the joint, in the parent's frame.
  Range slides, turns;               ///< Axes.
  std::int32_t last_dof = -1;        ///< The deepest that moves it, if any does.
  std::int32_t basis = 0;            ///< Its first LinkBasis.
  std::int32_t filter = 0;           ///< Its row of RobotView::ignored.
  bool jointed = false;              ///< An ordinary joint holds it.
};

/// One coordinate of a joint. It is `ratio` times its degree of freedom, plus `offset`.
struct RobotAxis {
  Vec3f direction{};  ///< In the joint's frame.
  std::int32_t link = 0;
  std::int32_t parent = -1;  ///< The next axis towards the root.
  std::int32_t dof = 0;
  std::int32_t next_mimic = -1;  ///< The next axis with the same degree of freedom.
  std::int32_t inputs = -1;      ///< The first of its AxisInput, if it has them.
  float ratio = 1;
  double offset = 0;
  bool slides = false;
};

enum AxisInput : std::uint8_t { target_input, target_velocity_input, effort_input };

/// A node of the mass matrix's elimination tree, which without mimic joints is the tree of axes.
/// Its row of a factor has one entry for each ancestor, root first, and then the diagonal.
struct RobotDof {
  std::int32_t axis = 0;  ///< The one that others mimic.
  std::int32_t row = 0;
  std::int32_t depth = 0;
};

struct RobotView {
  Span<const RobotLink> links;
  Span<const RobotAxis> axes;
  Span<const RobotDof> dofs;
  Span<const std::int32_t> columns;  ///< The degree of freedom of each entry of a factor.
  Span<const std::int32_t> joints;   ///< The ordinary joints that hold a link.
  /// For each link, whether it passes through each link of its robot.
  Span<const std::uint8_t> ignored;

  /// An index outside the links stands for another body.
  KILN_INLINE bool ignores(std::int32_t a, std::int32_t b) const {
    if (min(a, b) < 0 || max(a, b) >= links.size || links[a].root != links[b].root) return false;
    return ignored[links[a].filter + (b - links[a].root)] != 0;
  }
};

struct RobotSizes {
  std::int32_t first_link;  ///< Its column among the bodies. The other links follow it.
  std::int32_t links, axes, dofs, entries, bases, joints;
};

}  // namespace kiln

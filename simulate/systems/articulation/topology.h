// How the links of robots hang together. All robots of a scene are one forest, which every episode
// shares. Parents come before their children in each list.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "core/span.h"

namespace kiln::articulation {

/// A link's joint first slides along some axes, and then turns about none, one or three (a ball).
/// Every axis is fixed in the parent. A floating root has all six, along the world's axes and
/// through its centre of mass.
struct RobotLink {
  std::int32_t parent = -1;
  std::int32_t root = 0;
  Posef origin = Posef::identity();  ///< The joint's frame, in the parent's.
  Range slides, turns;               ///< Its prismatic and its revolute axes.
  std::int32_t last_dof = -1;        ///< The deepest degree of freedom that moves it, or -1.
  std::int32_t basis = 0;            ///< Its first LinkBasis.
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
  std::int32_t axis = 0;  ///< The leading axis, which any others mimic.
  std::int32_t row = 0;
  std::int32_t depth = 0;
};

/// One robot of the forest.
struct RobotTree {
  Range links;
  Range axes;  ///< Without those of a floating base.
  Range dofs;  ///< Those of a floating base come first.
  bool floats = false;
};

struct RobotView {
  Span<const RobotTree> trees;       ///< [robots]
  Span<const RobotLink> links;       ///< RobotLink> [links]
  Span<const RobotAxis> axes;        ///< RobotAxis> [axes]
  Span<const RobotDof> dofs;         ///< RobotDof> [dofs]
  Span<const std::int32_t> columns;  ///< [entries]. The degree of freedom of each factor entry.
  Span<const std::int32_t> joints;   ///< [joints]. The ordinary joints that hold a link.
};

/// Counts for each env. Sizes::links gives the columns of the links.
struct RobotSizes {
  std::int32_t trees, links, axes, dofs, entries, bases, joints;
  /// Each link has a JointConstraint from here on, and each axis an AxisConstraint.
  std::int32_t first_constraint, first_axis_constraint;
};

}  // namespace kiln::articulation

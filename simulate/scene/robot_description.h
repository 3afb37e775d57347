// A robot as its file describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/pose.h"
#include "simulate/geometry/shape.h"

namespace kiln {

struct DescribedShape {
  Shape shape;  ///< A mesh is a hull, whose size is its scale.
  Posed pose = Posed::identity();
  std::string mesh;         ///< As the file names it.
  std::int32_t asset = -1;  ///< That mesh, in Scene::assets.
  Location where;
};

enum class JointKind : std::uint8_t {
  fixed,
  revolute,
  continuous,
  prismatic,
  spherical,
  planar,
  floating,
};

/// position = multiplier * that of the joint of link `leader` + offset.
struct Mimic {
  std::int32_t leader = -1;
  double multiplier = 1;
  double offset = 0;
};

struct DescribedJoint {
  std::string name;
  JointKind kind = JointKind::fixed;
  Posed origin = Posed::identity();  ///< In the parent's frame.
  Vec3d axis{1, 0, 0};
  std::optional<double> low, high, max_effort, max_velocity;
  double damping = 0;
  double friction = 0;
  Mimic mimic;  ///< Its leader mimics no other.
  Location where;
};

struct DescribedLink {
  std::string name;
  std::int32_t parent = -1;
  DescribedJoint joint;  ///< To its parent.
  /// What is not given follows from the shapes.
  std::optional<double> mass;
  std::optional<Vec3d> center;
  std::optional<Mat3d> inertia;  ///< About the centre, in the link's frame.
  std::vector<DescribedShape> shapes;
};

struct RobotDescription {
  std::vector<DescribedLink> links;  ///< Depth first from the root.
};

}  // namespace kiln

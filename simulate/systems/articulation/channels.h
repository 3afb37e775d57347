// What a robot records besides its joints' state. It is computed on the host, for each frame.
#pragma once

#include <string>
#include <vector>

#include "simulate/engine/channel.h"
#include "simulate/systems/articulation/model.h"
#include "simulate/systems/articulation/view.h"

namespace kiln::articulation {

/// The paths of a robot's name lists.
struct RobotNames {
  explicit RobotNames(const RobotLayout& robot);

  std::string joints, links;
  std::string coordinates;  ///< The joints, and then the six of a floating base.
};

void list_robot_names(const RobotLayout& robot, Layout& layout);

/// A robot's Jacobians, mass matrix and gravity torque. Each method takes a row-major index. A
/// mimic joint counts as free.
class RobotMatrices {
 public:
  /// Reads nothing of the episode until a number is asked for.
  RobotMatrices(const RobotLayout& robot, const View& episode) : robot_(robot), w_(episode) {}

  std::int32_t coordinates() const { return robot_.axes.count + (robot_.floats ? 6 : 0); }

  /// [link, 6, coordinate]: the velocity of the link's origin, and then its angular velocity.
  float jacobian(std::int32_t index);
  /// [coordinate, coordinate]: the joint-space inertia, with armature.
  float mass_matrix(std::int32_t index);
  /// The joint force that holds the robot still against gravity [N or N m].
  float gravity_torque(std::int32_t coordinate);

 private:
  using Column = LinkBasis<double>;

  const Body& body(std::int32_t link) const;
  Column unit_motion(std::int32_t axis, const Vec3d& point) const;
  /// One column of the Jacobian at the link's centre of mass.
  const Column& column(std::int32_t link, std::int32_t coordinate);

  const RobotLayout& robot_;
  const View& w_;
  std::vector<Column> columns_;
};

}  // namespace kiln::articulation

// What a robot records besides its joints' state. It is worked out on the host, for a frame alone.
#pragma once

#include <string>
#include <vector>

#include "simulate/arrays.h"
#include "simulate/articulation/model.h"
#include "simulate/channel.h"

namespace kiln {

/// The paths of a robot's name lists.
struct RobotNames {
  explicit RobotNames(const RobotLayout& robot);

  std::string joints, links;
  std::string coordinates;  ///< The joints, and then the six of a floating base.
};

void list_robot_names(const RobotLayout& robot, Layout& layout);

/// Each takes an index into its array, row by row. A mimic joint counts as free.
class RobotMatrices {
 public:
  /// Reads nothing of the episode until a number is asked for.
  RobotMatrices(const RobotLayout& robot, const Arrays& episode) : robot_(robot), w_(episode) {}

  std::int32_t coordinates() const { return robot_.axes.count + (robot_.floats ? 6 : 0); }

  /// [link, 6, coordinate]: the velocity of the link's origin, and then its spin.
  float jacobian(std::int32_t index);
  /// With armature.
  float mass_matrix(std::int32_t index);
  /// What holds the robot still.
  float gravity_torque(std::int32_t coordinate);

 private:
  using Column = LinkBasis<double>;

  const Body& body(std::int32_t link) const;
  Column unit_motion(std::int32_t axis, const Vec3d& point) const;
  /// At the link's centre of mass.
  const Column& column(std::int32_t link, std::int32_t coordinate);

  const RobotLayout& robot_;
  const Arrays& w_;
  std::vector<Column> columns_;
};

}  // namespace kiln

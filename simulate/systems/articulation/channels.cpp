#include "simulate/systems/articulation/channels.h"

namespace kiln::articulation {

RobotNames::RobotNames(const RobotLayout& robot)
    : joints("robots/" + robot.name + "/joint_name"),
      links("robots/" + robot.name + "/link_name"),
      coordinates("robots/" + robot.name + "/coordinate_name") {}

void list_robot_names(const RobotLayout& robot, Layout& layout) {
  const RobotNames paths(robot);
  if (robot.axes.count > 0) layout.name_lists.push_back({paths.joints, robot.joint_names});
  if (robot.records_jacobian) layout.name_lists.push_back({paths.links, robot.link_names});
  if (!robot.records_jacobian && !robot.records_mass_matrix && !robot.records_gravity_torque)
    return;
  std::vector<std::string> names = robot.joint_names;
  if (robot.floats) {
    names.insert(names.end(), {"base_x", "base_y", "base_z", "base_rx", "base_ry", "base_rz"});
  }
  layout.name_lists.push_back({paths.coordinates, std::move(names)});
}

const Body& RobotMatrices::body(std::int32_t link) const {
  return w_.bodies[w_.sizes.links.first + link];
}

RobotMatrices::Column RobotMatrices::unit_motion(std::int32_t axis, const Vec3d& point) const {
  const RobotAxis& own = w_.robots.axes[axis];
  const RobotLink& link = w_.robots.links[own.link];
  Vec3d direction = to_double(own.direction);
  Vec3d anchor = body(own.link).center;
  if (link.parent >= 0) {
    direction =
        rotate(to_double(body(link.parent).motion.orientation) * to_double(link.origin.orientation),
               direction);
    anchor = body_origin(body(own.link));
  }
  return own.slides ? Column{direction, {}} : Column{cross(direction, point - anchor), direction};
}

const RobotMatrices::Column& RobotMatrices::column(std::int32_t link, std::int32_t coordinate) {
  const auto count = static_cast<std::size_t>(coordinates());
  if (columns_.empty()) {
    columns_.resize(count * robot_.links.count);
    for (std::int32_t moved = robot_.links.first; moved < robot_.links.end(); ++moved) {
      for (std::int32_t above = moved; above >= 0; above = w_.robots.links[above].parent) {
        const RobotLink& joint = w_.robots.links[above];
        for (std::int32_t axis = joint.slides.first; axis < joint.turns.end(); ++axis) {
          const std::size_t place = (axis - robot_.axes.first + coordinates()) % coordinates();
          columns_[(moved - robot_.links.first) * count + place] =
              unit_motion(axis, body(moved).center);
        }
      }
    }
  }
  return columns_[(link - robot_.links.first) * count + coordinate];
}

float RobotMatrices::jacobian(std::int32_t index) {
  const std::int32_t link = robot_.links.first + index / (6 * coordinates());
  const std::int32_t row = index / coordinates() % 6;
  const Column& motion = column(link, index % coordinates());
  if (row >= 3) return static_cast<float>(motion.angular[row - 3]);
  const Vec3d arm = body_origin(body(link)) - body(link).center;
  return static_cast<float>((motion.linear + cross(motion.angular, arm))[row]);
}

float RobotMatrices::mass_matrix(std::int32_t index) {
  const std::int32_t i = min(index / coordinates(), index % coordinates());
  const std::int32_t j = max(index / coordinates(), index % coordinates());
  const bool has_armature = i == j && i < robot_.axes.count;
  double sum = has_armature ? w_.robot_axis_params[robot_.axes.first + i].armature : 0;
  for (std::int32_t link = robot_.links.first; link < robot_.links.end(); ++link) {
    const Column& a = column(link, i);
    const Column& b = column(link, j);
    const Body& own = body(link);
    const Quatd q = to_double(own.motion.orientation);
    sum += own.mass * dot(a.linear, b.linear) +
           dot(unrotate(q, a.angular), to_double(to_matrix(own.inertia)) * unrotate(q, b.angular));
  }
  return static_cast<float>(sum);
}

float RobotMatrices::gravity_torque(std::int32_t coordinate) {
  double sum = 0;
  for (std::int32_t link = robot_.links.first; link < robot_.links.end(); ++link) {
    sum -= dot(column(link, coordinate).linear, to_double(w_.envs[0].gravity)) * body(link).mass *
           body(link).gravity_scale;
  }
  return static_cast<float>(sum);
}

}  // namespace kiln::articulation

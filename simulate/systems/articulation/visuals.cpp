#include "simulate/systems/articulation/visuals.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "simulate/engine/keyframes.h"
#include "simulate/scene/robot_description.h"
#include "simulate/scene/settings.h"
#include "simulate/scene/wildcard.h"
#include "simulate/systems/articulation/joint_axes.h"
#include "simulate/systems/articulation/keys.h"

namespace kiln::articulation {
namespace {

/// The position of one coordinate of a joint at step 0 [m or rad].
double start_coordinate(const StoredEpisode& episode, const StoredInstance& robot,
                        const DescribedJoint& joint, const std::string& name) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto& keys = keys_of<RobotJointKeys>();
  double low = joint.low.value_or(-infinity);
  double high = joint.high.value_or(infinity);
  std::optional<double> position;
  for (const Entry& entry : robot.values()[keys_of<RobotKeys>().joints]) {
    if (!matches_wildcard(entry.name, name) && !matches_wildcard(entry.name, joint.name)) continue;
    const StoredInstance match = episode.instance(entry, "robots." + robot.name + ".joints", name);
    const SampledEntry given = match.values();
    if (given.has(keys.position)) position = given[keys.position];
    if (!given.has(keys.limits)) continue;
    low = given.component(keys.limits, 0);
    high = given.component(keys.limits, 1);
  }
  return position.value_or(clamp(0.0, low, high));
}

/// The rotation of a link's joint at step 0, which a recording without orientations needs.
Quatd start_rotation(const StoredEpisode& episode, const StoredInstance& robot,
                     const RobotDescription& description, const DescribedJoint& joint) {
  const bool follows = robot.values()[keys_of<RobotKeys>().mimic] && joint.mimic.leader >= 0;
  const Mimic mimic = follows ? joint.mimic : Mimic{};
  const DescribedJoint& leader = follows ? description.links[mimic.leader].joint : joint;
  Vec3d turn{};
  for (const NamedAxis& axis : axes_of_joint(joint.kind, joint.axis)) {
    if (axis.slides) continue;
    const double position = start_coordinate(episode, robot, leader, leader.name + axis.suffix);
    turn += axis.direction * (position * mimic.multiplier + mimic.offset);
  }
  return from_rotation_vector(turn);
}

std::vector<RigidVisual> link_visuals(const StoredEpisode& episode, const StoredInstance& robot,
                                      const RobotDescription& description) {
  constexpr int sort_key = 10;
  const bool has_orientations = episode.channel(body_pose_channels.orientation) != nullptr;
  std::vector<RigidVisual> links;
  for (const DescribedLink& link : description.links) {
    RigidVisual visual{.name = robot.name + "/" + link.name, .sort_key = sort_key};
    visual.column = episode.column(body_pose_channels.names, visual.name);
    if (link.parent < 0) {
      visual.start.orientation = keys_of<RobotKeys>().pose.read(robot.values()).orientation;
    } else if (!has_orientations) {
      visual.start.orientation = links[link.parent].start.orientation *
                                 link.joint.origin.orientation *
                                 start_rotation(episode, robot, description, link.joint);
    }
    for (const DescribedShape& part : link.shapes) {
      visual.parts.push_back(
          {part.shape, part.pose, part.asset < 0 ? nullptr : episode.asset(part.asset)});
    }
    links.push_back(std::move(visual));
  }
  return links;
}

}  // namespace

void add_visuals(const StoredEpisode& episode, Visuals& visuals) {
  for (std::size_t index = 0; const Entry& entry : episode.entries("robots")) {
    const RobotDescription& description = episode.scene().settings->robots[index++];
    for (const StoredInstance& robot :
         episode.copies(entry, "robots", keys_of<RobotKeys>().repeat)) {
      std::vector<RigidVisual> links = link_visuals(episode, robot, description);
      // The stored order holds, even if the URDF is now read in another.
      if (std::ranges::none_of(links, [](const RigidVisual& link) { return link.column < 0; }))
        std::ranges::stable_sort(links, {}, &RigidVisual::column);
      for (RigidVisual& link : links) visuals.add(std::move(link));
    }
  }
}

}  // namespace kiln::articulation

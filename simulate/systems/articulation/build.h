// From a scene's robots to the model's forest and an episode's parameters.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "simulate/scene/plan.h"
#include "simulate/systems/articulation/model.h"

namespace kiln::articulation {

/// The scene entries whose names match one link or coordinate. Later ones override earlier ones.
using Matches = std::vector<Instance>;

struct RobotPlan : Instance {
  const RobotDescription* description = nullptr;
  std::int32_t layout = 0;     ///< In RobotModel::layouts.
  std::vector<Matches> links;  ///< One for each of the layout's.
  std::vector<Matches> axes;
};

struct RobotPlans {
  std::vector<RobotPlan> all;
};

auto& plans_of(auto& plan) { return plan.systems.template get<RobotPlans>(); }

/// Gives links their body columns, after those planned so far.
void plan_robots(Planner& planner, std::span<const Entry> entries);
/// Finds the ordinary joints that hold a link. Call it once they are planned.
void plan_link_joints(Planner& planner);
/// The first AxisInput of each joint that "ROBOT/JOINT" names. Empty if it names no robot.
std::vector<std::int32_t> find_robot_drives(const Planner& planner, const std::string& name,
                                            const Location& where);

void build_robot(EpisodeDraft& draft, const RobotPlan& plan);

/// A square table of the links that do not collide with each other. Store their hulls first.
std::vector<std::uint8_t> ignored_link_pairs(const Planner& planner, const RobotDescription& robot);

/// Appends a robot's links and axes to the forest, and sets the layout's ranges and names.
void add_robot_topology(const RobotDescription& robot, bool mimics, RobotLayout& layout,
                        RobotModel& model);
/// Lays out the factors and bases, once all robots are added.
void lay_out_robots(RobotModel& model);

}  // namespace kiln::articulation

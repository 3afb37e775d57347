// Gives each robot its columns, inputs and samples, and stores its hulls.
#include <fmt/core.h>

#include <algorithm>

#include "simulate/scene/bodies.h"
#include "simulate/scene/wildcard.h"
#include "simulate/schema/scalar_text.h"
#include "simulate/systems/articulation/build.h"
#include "simulate/systems/articulation/keys.h"
#include "simulate/systems/joints/build.h"

namespace kiln::articulation {
namespace {

/// Returns how many colliders the robot has.
std::int64_t store_robot_hulls(Planner& planner, const RobotDescription& robot) {
  std::int64_t colliders = 0;
  for (const DescribedLink& link : robot.links) {
    for (const DescribedShape& part : link.shapes) {
      if (part.asset < 0) {
        ++colliders;
        continue;
      }
      AssetGeometry& geometry = planner.plan.assets[part.asset];
      try {
        if (geometry.pieces.empty()) {
          store_pieces(stored_asset(planner.scene, part.asset), geometry, planner.model.geometry);
        }
      } catch (const InputError& error) {
        throw InputError(part.where, fmt::format("{}: {}", part.mesh, error.cause),
                         "give the link a solid mesh, or a box");
      }
      colliders += std::ssize(geometry.pieces.front().hulls);
    }
  }
  return colliders;
}

/// The entries of `joints:` or `links:`, as they are matched to the robot's.
class EntryMatcher {
 public:
  EntryMatcher(Planner& planner, std::span<const Entry> entries, std::string path)
      : planner_(planner), entries_(entries), path_(std::move(path)), used_(entries.size()) {}

  /// The entries that match `name` or `whole`. With `exact_only`, only those that equal `name`.
  Matches match(const std::string& name, const std::string& whole, bool exact_only) {
    Matches matches;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const Entry& entry = entries_[i];
      if (!matches_wildcard(entry.name, name) && !matches_wildcard(entry.name, whole)) continue;
      used_[i] = true;
      if (exact_only && entry.name != name) continue;
      for (const Instance& earlier : matches) refuse_second_sample(*earlier.entry, entry, name);
      matches.push_back(planner_.add_instance(entry, path_ + name));
    }
    return matches;
  }

  void check_all_used(const std::vector<std::string>& names, std::string_view thing) const {
    const auto unused = std::ranges::find(used_, false);
    if (unused == used_.end()) return;
    const Entry& entry = entries_[unused - used_.begin()];
    throw InputError(entry.mark.location(),
                     fmt::format("the robot has no {} '{}'", thing, entry.name),
                     suggest_name(entry.name, {names.begin(), names.end()}));
  }

 private:
  static void refuse_second_sample(const Entry& earlier, const Entry& entry,
                                   const std::string& name) {
    for (const auto& variable : entry.variables) {
      const auto is_same = [&](const auto& other) { return other->path == variable->path; };
      if (std::ranges::none_of(earlier.variables, is_same)) continue;
      throw InputError(entry.mark.location(),
                       fmt::format("both '{}' and '{}' draw the {} of '{}'", earlier.name,
                                   entry.name, variable->path, name),
                       "narrow one of the two names");
    }
  }

  Planner& planner_;
  std::span<const Entry> entries_;
  std::string path_;
  std::vector<bool> used_;
};

void plan_robot_links(Planner& planner, const RobotLayout& layout, RobotPlan& plan) {
  EntryMatcher matcher(planner, SampledEntry(*plan.entry)[keys_of<RobotKeys>().links],
                       fmt::format("robots.{}.links.", layout.name));
  for (const std::string& link : layout.link_names) {
    planner.model.body_names.push_back(fmt::format("{}/{}", layout.name, link));
    plan.links.push_back(matcher.match(link, link, false));
  }
  matcher.check_all_used(layout.link_names, "link");
}

/// A mimic joint is moved by its leader, so wildcards skip it.
void plan_robot_axes(Planner& planner, const RobotLayout& layout, RobotPlan& plan) {
  RobotModel& model = model_of(planner.model);
  const std::string path = fmt::format("robots.{}.joints.", layout.name);
  EntryMatcher matcher(planner, SampledEntry(*plan.entry)[keys_of<RobotKeys>().joints], path);
  for (std::int32_t index = layout.axes.first; index < layout.axes.end(); ++index) {
    RobotAxis& axis = model.axes[index];
    const std::string& name = layout.joint_names[index - layout.axes.first];
    const bool follows = model.dofs[axis.dof].axis != index;
    const DescribedJoint& joint = plan.description->links[axis.link - layout.links.first].joint;
    plan.axes.push_back(matcher.match(name, joint.name, follows));
    if (follows && plan.axes.back().empty()) continue;
    axis.inputs = planner.add_input(path + name + ".drive.target", axis.slides ? "m" : "rad");
    planner.add_input(path + name + ".drive.target_velocity", axis.slides ? "m/s" : "rad/s");
    planner.add_input(path + name + ".effort", axis.slides ? "N" : "N m");
  }
  matcher.check_all_used(layout.joint_names, "moving joint");
}

RobotLayout read_robot_layout(const SampledEntry& robot, const RobotDescription& description,
                              std::string name) {
  const auto& keys = keys_of<RobotKeys>();
  const auto records = [&](std::string_view word) {
    return std::ranges::count(robot[keys.record], word) > 0;
  };
  const bool floats = !robot[keys.fixed] && description.links.front().name != "world";
  const auto moves = [](const DescribedLink& link) { return link.joint.kind != JointKind::fixed; };
  if (robot.has(keys.record) && !floats && std::ranges::none_of(description.links, moves)) {
    throw InputError(robot.where(keys.record), "nothing of this robot can move", "remove 'record'");
  }
  return {.name = std::move(name),
          .floats = floats,
          .records_mass_matrix = records("mass_matrix"),
          .records_jacobian = records("jacobian"),
          .records_gravity_torque = records("gravity_torque")};
}

void plan_robot(Planner& planner, const Entry& entry, const RobotDescription& description) {
  const auto& keys = keys_of<RobotKeys>();
  const SampledEntry robot(entry);
  Model& model = planner.model;
  const auto is_namesake = [&](const BodyPlan& body) { return body.entry->name == entry.name; };
  if (std::ranges::any_of(planner.plan.bodies, is_namesake)) {
    throw InputError(robot.where(), fmt::format("a body is called '{}' too", entry.name),
                     "rename one of the two");
  }
  const Copies copies(entry, keys.repeat);
  const std::int64_t links = std::ssize(description.links);
  const std::int64_t colliders = copies.count() * store_robot_hulls(planner, description);
  Planner::check_count(std::ssize(model.body_names) + copies.count() * links, entry, "bodies");
  Planner::check_count(model.max_colliders + colliders, entry, "colliders");
  model.max_colliders += static_cast<std::int32_t>(colliders);

  const auto filter = static_cast<std::int32_t>(model.ignored_links.size());
  const std::vector<std::uint8_t> ignored = robot[keys.self_collision]
                                                ? ignored_link_pairs(planner, description)
                                                : std::vector<std::uint8_t>(links * links, 1);
  model.ignored_links.insert(model.ignored_links.end(), ignored.begin(), ignored.end());

  for (std::int32_t copy = 0; copy < copies.count(); ++copy) {
    RobotLayout layout = read_robot_layout(robot, description, copies.name(entry, copy));
    add_robot_topology(description, robot[keys.mimic], layout, model_of(model));
    RobotPlan plan{planner.add_instance(entry, "robots." + layout.name), &description,
                   static_cast<std::int32_t>(model_of(model).layouts.size())};
    copies.place(copy, plan);
    for (std::int32_t link = 0; link < links; ++link) {
      model.link_filters.push_back({layout.links.first, filter + link * layout.links.count});
    }
    plan_robot_links(planner, layout, plan);
    plan_robot_axes(planner, layout, plan);
    model_of(model).layouts.push_back(std::move(layout));
    plans_of(planner.plan).all.push_back(std::move(plan));
  }
}

}  // namespace

void plan_robots(Planner& planner, std::span<const Entry> entries) {
  RobotModel& model = model_of(planner.model);
  planner.model.links.first = static_cast<std::int32_t>(planner.model.body_names.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    plan_robot(planner, entries[i], planner.plan.settings->robots[i]);
  }
  lay_out_robots(model);
  planner.model.links.count = model.sizes.links;
  planner.model.features.articulated = model.sizes.dofs > 0;
}

void plan_link_joints(Planner& planner) {
  RobotModel& model = model_of(planner.model);
  for (std::int32_t joint = 0; joint < std::ssize(joints::plans_of(planner.plan).all); ++joint) {
    bool holds_link = false;
    for (const std::int32_t column : joints::plans_of(planner.plan).all[joint].bodies) {
      const std::int32_t link = column - planner.model.links.first;
      if (link < 0 || link >= model.sizes.links || model.links[link].last_dof < 0) continue;
      model.links[link].jointed = holds_link = true;
    }
    if (holds_link) model.joints.push_back(joint);
  }
  model.sizes.joints = static_cast<std::int32_t>(model.joints.size());
}

std::vector<std::int32_t> find_robot_drives(const Planner& planner, const std::string& name,
                                            const Location& where) {
  const RobotModel& model = model_of(planner.model);
  std::vector<std::int32_t> drives;
  std::vector<std::string> known;
  for (const RobotPlan& plan : plans_of(planner.plan).all) {
    if (!name.starts_with(plan.entry->name + "/")) continue;
    const RobotLayout& layout = model.layouts[plan.layout];
    for (std::int32_t i = 0; i < layout.axes.count; ++i) {
      const std::int32_t inputs = model.axes[layout.axes.first + i].inputs;
      if (inputs < 0) continue;
      known.push_back(fmt::format("{}/{}", layout.name, layout.joint_names[i]));
      if (matches_wildcard(name, known.back())) drives.push_back(inputs);
    }
  }
  if (!drives.empty() || known.empty()) return drives;
  throw InputError(where, fmt::format("there is no joint '{}' to drive", name),
                   suggest_name(name, {known.begin(), known.end()}));
}

}  // namespace kiln::articulation

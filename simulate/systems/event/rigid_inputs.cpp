// The inputs of bodies and joints. Each becomes events that follow it: see input_event.h.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "simulate/scene/plan_actions.h"
#include "simulate/scene/wildcard.h"
#include "simulate/systems/event/build.h"
#include "simulate/systems/joints/build.h"
#include "simulate/systems/joints/keys.h"

namespace kiln::event {
namespace {

using InputKind = RigidInputPlan::Kind;

struct RigidInput {
  InputName name;
  RigidInputPlan plan;
};

/// The names and units of the first six InputKinds.
constexpr std::array<std::array<std::string_view, 2>, 6> body_input_names{
    {{"force", "N"},
     {"torque", "N m"},
     {"local_force", "N"},
     {"local_torque", "N m"},
     {"velocity", "m/s"},
     {"angular_velocity", "rad/s"}}};

void list_body_inputs(const Planner& planner, std::int32_t column, std::vector<RigidInput>& found) {
  for (std::size_t kind = 0; kind < body_input_names.size(); ++kind) {
    const auto [name, units] = body_input_names[kind];
    for (std::int32_t axis = 0; axis < 3; ++axis) {
      found.push_back(
          {{fmt::format("bodies.{}.{}.{}", planner.model.body_names[column], name, "xyz"[axis]),
            std::string(units)},
           {static_cast<InputKind>(kind), column, axis}});
    }
  }
}

void list_joint_inputs(const Planner& planner, std::int32_t joint, std::vector<RigidInput>& found) {
  const auto& keys = keys_of<joints::JointKeys>();
  const SampledEntry given(*joints::plans_of(planner.plan).all[joint].entry);
  const std::string path = "joints." + joints::model_of(planner.model).names[joint];
  const auto add_drive = [&](const std::string& owner, std::int32_t coordinate) {
    const std::string units =
        coordinate < joint_twist || coordinate == joint_distance ? "m" : "rad";
    found.push_back({{owner + ".drive.target", units}, {InputKind::target, joint, coordinate}});
    found.push_back({{owner + ".drive.target_velocity", units + "/s"},
                     {InputKind::target_velocity, joint, coordinate}});
  };
  const auto type = given.option<joints::JointWord>(keys.type);
  std::int32_t coordinate = joint_distance;
  if (type == joints::JointWord::hinge || type == joints::JointWord::slider) {
    coordinate = type == joints::JointWord::hinge ? joint_twist : joint_x;
    found.push_back({{path + ".effort", coordinate == joint_x ? "N" : "N m"},
                     {InputKind::effort, joint, coordinate}});
  }
  if (given.has(keys.coordinate.drive)) add_drive(path, coordinate);

  coordinate = joint_x;
  for (const SectionKey key : {keys.x, keys.y, keys.z, keys.twist, keys.swing_y, keys.swing_z}) {
    const Setting* axis = given.entry().find(key);
    const auto has_drive = [](const Setting& outcome) {
      return outcome.entries.front().find(keys_of<joints::AxisKeys>().coordinate.drive) != nullptr;
    };
    if (axis != nullptr && std::ranges::any_of(axis->outcomes(), has_drive)) {
      add_drive(fmt::format("{}.{}", path, key.key->name), coordinate);
    }
    ++coordinate;
  }
}

/// Visits all inputs of the bodies and joints that the pattern's first two parts name.
template <class Visit>
void visit_rigid_inputs(const Planner& planner, std::string_view pattern, Visit visit) {
  const std::vector<std::string_view> parts = split_words(pattern, ".");
  if (parts.size() < 2 || (parts[0] != "bodies" && parts[0] != "joints")) return;
  const bool bodies = parts[0] == "bodies";
  const auto& names = bodies ? planner.model.body_names : joints::model_of(planner.model).names;
  const auto count = bodies ? std::ssize(names) : std::ssize(joints::plans_of(planner.plan).all);
  // A link's name may go on past a dot.
  const std::string name_start = std::string(parts[1]) + "*";
  for (std::int32_t index = 0; index < count; ++index) {
    const bool has_dot = names[index].find('.') != std::string::npos;
    if (!matches_wildcard(has_dot ? std::string_view(name_start) : parts[1], names[index]))
      continue;
    std::vector<RigidInput> found;
    (bodies ? list_body_inputs : list_joint_inputs)(planner, index, found);
    for (RigidInput& input : found) {
      if (!visit(input)) return;
    }
  }
}

EventParams& add_input_event(EpisodeDraft& draft, const RigidInputPlan& plan, EventType type) {
  EventParams& event = params_of(draft.episode.params).all.emplace_back();
  event.type = type;
  event.end_step = INT64_MAX;
  event.target = plan.target;
  event.input.slot = plan.slot;
  return event;
}

[[noreturn]] void refuse_rigid_input(const EpisodeDraft& draft, const RigidInputPlan& plan,
                                     std::string_view cause, const std::string& remedy) {
  throw InputError(
      plan.where, fmt::format("{} would do nothing: {}", draft.model.inputs[plan.slot].path, cause),
      remedy);
}

void build_body_input(EpisodeDraft& draft, const RigidInputPlan& plan) {
  const BodyParams& body = draft.episode.params.bodies[plan.target];
  const bool angular = static_cast<int>(plan.kind) % 2 == 1;
  const bool is_wrench = plan.kind < InputKind::velocity;
  const EventType sets = angular ? EventType::set_angular_velocity : EventType::set_velocity;
  EventParams& event = add_input_event(draft, plan, is_wrench ? EventType::force : sets);
  (angular ? event.angular : event.vector) = Mat3f::identity()[plan.axis];
  event.input.in_body_frame = plan.kind >= InputKind::local_force;
  if (body.type == BodyType::absent) {
    event.end_step = 0;
  } else if (is_wrench && body.type != BodyType::dynamic) {
    refuse_rigid_input(draft, plan, "the body is not dynamic",
                       "push a dynamic body, or set a kinematic one's velocity");
  } else if (!is_wrench && (body.type != BodyType::kinematic || body.keyframes.count > 0)) {
    refuse_rigid_input(draft, plan, "only a kinematic body with no keyframes takes a velocity",
                       "change the body's type, or push it with 'force' or 'torque'");
  } else if (!is_wrench) {
    draft.episode.params.inputs[plan.slot] =
        (angular ? body.angular_velocity : body.velocity)[plan.axis];
  }
}

void build_drive_input(EpisodeDraft& draft, const RigidInputPlan& plan) {
  const joints::Drive& drive =
      joints::params_of(draft.episode.params).all[plan.target].axes[plan.axis].drive;
  const bool position = plan.kind == InputKind::target;
  if (!((position ? drive.stiffness : drive.damping) > 0)) {
    const std::string gain = position ? "stiffness" : "damping";
    refuse_rigid_input(draft, plan, "the drive has no " + gain, "give it a " + gain + " above 0");
  }
  add_input_event(draft, plan,
                  position ? EventType::set_drive_target : EventType::set_drive_velocity)
      .coordinate = plan.axis;
  draft.episode.params.inputs[plan.slot] = position ? drive.target : drive.target_velocity;
}

/// Applies a force along, or a torque about, the joint's axis to the second body, and the reaction
/// to the first.
void build_effort_input(EpisodeDraft& draft, const RigidInputPlan& plan) {
  const joints::JointParams& joint = joints::params_of(draft.episode.params).all[plan.target];
  for (const bool second : {false, true}) {
    const Posed& frame = second ? joint.frame_b : joint.frame_a;
    EventParams& event = add_input_event(draft, plan, EventType::force);
    event.target = second ? joint.body_b : joint.body_a;
    if (event.target == world_body) event.end_step = 0;
    (plan.axis == joint_x ? event.vector : event.angular) =
        to_float(rotate(frame.orientation, Vec3d{second ? 1.0 : -1.0, 0, 0}));
    event.at_point = true;
    event.point = to_float(frame.position);
    event.input.joint = plan.target;
    event.input.in_body_frame = true;
  }
}

}  // namespace

void plan_rigid_inputs(Planner& planner, const LocatedName& pattern) {
  visit_rigid_inputs(planner, pattern.text, [&](RigidInput& input) {
    if (!names_input(pattern.text, input.name.path)) return true;
    input.plan.slot = planner.add_input(std::move(input.name.path), input.name.units);
    input.plan.where = pattern.where;
    model_of(planner.model).count += input.plan.kind == InputKind::effort ? 2 : 1;
    plans_of(planner.plan).inputs.push_back(input.plan);
    return true;
  });
}

void build_rigid_input(EpisodeDraft& draft, const RigidInputPlan& plan) {
  if (plan.kind < InputKind::target) {
    build_body_input(draft, plan);
  } else if (plan.kind == InputKind::effort) {
    build_effort_input(draft, plan);
  } else {
    build_drive_input(draft, plan);
  }
}

std::vector<std::string> rigid_inputs_like(const Planner& planner, std::string_view pattern) {
  constexpr std::size_t enough = 4000;
  std::vector<std::string> paths;
  const auto add = [&](const RigidInput& input) {
    paths.push_back(input.name.path);
    return paths.size() < enough;
  };
  visit_rigid_inputs(planner, pattern, add);
  if (!paths.empty()) return paths;
  visit_rigid_inputs(planner, "joints.*", add);
  visit_rigid_inputs(planner, "bodies.*", add);
  return paths;
}

}  // namespace kiln::event

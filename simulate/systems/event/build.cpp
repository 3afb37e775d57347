// An entry of `events:` becomes one EventParams for each thing that it changes on each target.
#include <fmt/core.h>

#include <algorithm>

#include "simulate/engine/deformable_scene.h"
#include "simulate/scene/bodies.h"
#include "simulate/systems/articulation/build.h"
#include "simulate/systems/event/build.h"
#include "simulate/systems/event/keys.h"
#include "simulate/systems/joints/build.h"

namespace kiln::event {
namespace {

/// What an entry may do to each of its targets. It does so if it gives either key.
struct EventAction {
  EventType type;
  const Key* vector = nullptr;
  const Key* angular = nullptr;
  const Key* value = nullptr;

  bool is_in(const Entry& entry) const {
    return std::ranges::any_of(entry.settings, [&](const Setting& setting) {
      return setting.key == vector || setting.key == angular || setting.key == value;
    });
  }
};

std::vector<EventAction> actions_on_targets(const Entry& entry) {
  const auto& keys = keys_of<EventKeys>();
  if (SampledEntry(entry).option<EventWord>(keys.type) == EventWord::break_joint) {
    return {{EventType::break_joint}};
  }
  std::vector<EventAction> actions{
      {.type = EventType::force, .vector = keys.force.key, .angular = keys.torque.key},
      {.type = EventType::impulse, .vector = keys.impulse.key, .angular = keys.angular_impulse.key},
      {.type = EventType::set_velocity, .vector = keys.velocity.key},
      {.type = EventType::set_angular_velocity, .angular = keys.angular_velocity.key},
      {.type = EventType::set_surface_velocity, .vector = keys.surface_velocity.key},
      {.type = EventType::set_linear_damping, .value = keys.linear_damping.key},
      {.type = EventType::set_angular_damping, .value = keys.angular_damping.key},
      {.type = EventType::set_gravity_scale, .value = keys.gravity_scale.key},
      {.type = EventType::set_drive_target, .value = keys.target.key},
      {.type = EventType::set_drive_velocity, .value = keys.target_velocity.key}};
  std::erase_if(actions, [&](const EventAction& action) { return !action.is_in(entry); });
  return actions;
}

Vec3f vector_or_zero(const SampledEntry& event, const Key* key) {
  if (key == nullptr || !event.has(*key)) return {};
  return to_float(
      Vec3d{event.component(*key, 0), event.component(*key, 1), event.component(*key, 2)});
}

/// The coordinate whose drive a `drive` event changes.
std::int32_t driven_coordinate(const SampledEntry& event, const joints::JointParams& joint) {
  const auto& keys = keys_of<EventKeys>();
  std::vector<std::int32_t> driven;
  for (std::int32_t i = 0; i < joint_coordinate_count; ++i) {
    const bool named = !event.has(keys.axis) || event.option<int>(keys.axis) == i;
    const joints::Drive& drive = joint.axes[i].drive;
    if (named && (drive.stiffness > 0 || drive.damping > 0)) driven.push_back(i);
  }
  if (driven.size() == 1) return driven.front();
  throw InputError(event.where(keys.joint),
                   fmt::format("joint '{}' has {}", event[keys.joint],
                               driven.empty() ? "no such drive" : "several drives"),
                   driven.empty() ? "give it a 'drive' with a stiffness or damping above 0"
                                  : "say which with 'axis'");
}

EventParams read_event_timing(const SampledEntry& event, double dt) {
  const auto& keys = keys_of<EventKeys>();
  EventParams params{.first_step = step_at(event[keys.time], dt)};
  params.end_step = params.first_step + 1;
  if (event.option<EventWord>(keys.type) == EventWord::force) {
    const double duration = event.has(keys.duration) ? event[keys.duration] : KeyLimits::widest;
    params.end_step = params.first_step + step_at(duration, dt);
  }
  return params;
}

Range find_targets(Planner& planner, const SampledEntry& event) {
  const auto& keys = keys_of<EventKeys>();
  const Range deformables = planner.find_deformables(event[keys.body]);
  if (deformables.count == 0) return planner.find_bodies(event[keys.body], event.where(keys.body));
  for (const Key* key : {keys.point.key, keys.surface_velocity.key, keys.linear_damping.key,
                         keys.angular_damping.key, keys.gravity_scale.key}) {
    if (!event.has(*key)) continue;
    throw InputError(
        event.where(*key),
        fmt::format("'{}' is a deformable, which takes no '{}'", event[keys.body], key->name),
        "give it a force, a torque, an impulse or a velocity, or attach a body and act on that");
  }
  return {first_deformable_id + deformables.first, deformables.count};
}

}  // namespace

void plan_event(Planner& planner, const Entry& entry) {
  const auto& keys = keys_of<EventKeys>();
  const SampledEntry event(entry);
  if (event.option<EventWord>(keys.type) > EventWord::break_joint) {
    plans_of(planner.plan).added.push_back(planner.add_instance(entry, "events." + entry.name));
    return;
  }
  const auto actions = std::ssize(actions_on_targets(entry));
  if (actions == 0 && !event.has(keys.gravity)) {
    throw InputError(event.where(), fmt::format("event '{}' does nothing", entry.name),
                     "say what it applies or sets, such as 'force: [0, 0, 10]' for type force");
  }
  EventPlan plan{planner.add_instance(entry, "events." + entry.name)};
  if (event.has(keys.joint)) {
    if (event.option<EventWord>(keys.type) == EventWord::drive) {
      plan.drives =
          articulation::find_robot_drives(planner, event[keys.joint], event.where(keys.joint));
    }
    if (plan.drives.empty()) {
      plan.targets = joints::find_joints(planner, event[keys.joint], event.where(keys.joint));
    }
  } else if (event.has(keys.body)) {
    plan.targets = find_targets(planner, event);
  } else if (actions > 0) {
    throw InputError(event.where(), fmt::format("event '{}' needs 'body'", entry.name),
                     "name the body that it acts on");
  }
  const std::int64_t count = model_of(planner.model).count +
                             actions * (plan.targets.count + std::ssize(plan.drives)) +
                             (event.has(keys.gravity) ? 1 : 0);
  Planner::check_count(count, entry, "events");
  model_of(planner.model).count = static_cast<std::int32_t>(count);
  plans_of(planner.plan).all.push_back(plan);
}

void build_event(EpisodeDraft& draft, const EventPlan& plan) {
  const auto& keys = keys_of<EventKeys>();
  const SampledEntry event = draft.sampled(plan);
  Params& params = draft.episode.params;
  const EventParams timing = read_event_timing(event, draft.model.dt);
  if (event.has(keys.gravity)) {
    EventParams& added = params_of(params).all.emplace_back(timing);
    added.type = EventType::set_gravity;
    added.vector = to_float(event[keys.gravity]);
  }
  const bool drives = event.option<EventWord>(keys.type) == EventWord::drive;
  for (const EventAction& action : actions_on_targets(*plan.entry)) {
    for (const std::int32_t inputs : plan.drives) {
      EventParams& added = params_of(params).all.emplace_back(timing);
      added.type = EventType::set_input;
      added.target = inputs + (action.type == EventType::set_drive_target
                                   ? articulation::target_input
                                   : articulation::target_velocity_input);
      added.value = static_cast<float>(event.component(*action.value, 0));
    }
    for (std::int32_t target = plan.targets.first; target < plan.targets.end(); ++target) {
      EventParams& added = params_of(params).all.emplace_back(timing);
      added.type = action.type;
      added.target = target;
      added.vector = vector_or_zero(event, action.vector);
      added.angular = vector_or_zero(event, action.angular);
      added.at_point = event.has(keys.point);
      added.point = vector_or_zero(event, keys.point.key);
      if (action.value != nullptr)
        added.value = static_cast<float>(event.component(*action.value, 0));
      if (drives)
        added.coordinate = driven_coordinate(event, joints::params_of(params).all[target]);
      const bool absent = event.has(keys.body) && target < first_deformable_id &&
                          params.bodies[target].type == BodyType::absent;
      if (absent) added.end_step = added.first_step;
    }
  }
}

}  // namespace kiln::event

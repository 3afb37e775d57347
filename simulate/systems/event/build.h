// From a scene's events, and the actions on its bodies and joints, to EventParams.
#pragma once

#include "simulate/scene/plan.h"
#include "simulate/systems/event/params.h"

namespace kiln::event {

struct EventModel {
  std::int32_t count = 0;
};

struct EventEpisodeParams {
  std::vector<EventParams> all;
};

struct EventPlan : Instance {
  Range targets;                     ///< Body columns or joints.
  std::vector<std::int32_t> drives;  ///< The inputs of robots' joints, in place of `targets`.
};

/// An input of a body or a joint that some action writes.
struct RigidInputPlan {
  enum class Kind : std::uint8_t {
    force,
    torque,
    local_force,
    local_torque,
    velocity,
    angular_velocity,
    target,
    target_velocity,
    effort,
  };

  Kind kind = Kind::force;
  std::int32_t target = 0;  ///< A column or a joint.
  std::int32_t axis = 0;    ///< x, y or z of a body, or a JointCoordinate.
  std::int32_t slot = 0;
  Location where;
};

struct EventPlans {
  std::vector<EventPlan> all;
  std::vector<Instance> added;  ///< Events of types that other systems or plug-ins add.
  std::vector<RigidInputPlan> inputs;
};

auto& model_of(auto& model) { return model.systems.template get<EventModel>(); }
auto& params_of(auto& params) { return params.systems.template get<EventEpisodeParams>(); }
auto& plans_of(auto& plan) { return plan.systems.template get<EventPlans>(); }

void plan_event(Planner& planner, const Entry& entry);
void build_event(EpisodeDraft& draft, const EventPlan& plan);

/// Bodies and joints are many, so their inputs are declared only once an action names them.
void plan_rigid_inputs(Planner& planner, const LocatedName& pattern);

void build_rigid_input(EpisodeDraft& draft, const RigidInputPlan& plan);

/// Some of the paths that plan_rigid_inputs() knows, for a suggestion.
std::vector<std::string> rigid_inputs_like(const Planner& planner, std::string_view pattern);

/// Adds a warning for each action or event that writes the target of a robot's joint with no gain.
void warn_of_idle_targets(const Params& params, SceneModel& built);

}  // namespace kiln::event

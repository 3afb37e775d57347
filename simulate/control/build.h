// From a scene's sensors and actions to the model and Params. They come after all other systems.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simulate/control/actions.h"
#include "simulate/scene/plan.h"

namespace kiln {

void plan_sensor(Planner& planner, const Entry& entry);
void build_sensor(EpisodeDraft& draft, const SensorPlan& plan);

Controls plan_actions(Planner& planner, const Drawn& scene);

/// Adds a warning for each action or event that writes the target of a robot's joint with no gain.
void warn_of_idle_targets(const Params& params, SceneModel& built);

/// In `pattern`, * stands for any text within one name or key, and a vector stands for its x, y and
/// z.
bool names_input(std::string_view pattern, std::string_view path);

/// Bodies and joints are many, so their inputs are declared only once an action names them.
void plan_rigid_inputs(Planner& planner, const LocatedName& pattern);
void build_rigid_input(EpisodeDraft& draft, const RigidInputPlan& plan);
/// Some of the paths that plan_rigid_inputs() knows, for a suggestion.
std::vector<std::string> rigid_inputs_like(const Planner& planner, std::string_view pattern);

}  // namespace kiln

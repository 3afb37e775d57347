// Every moving joint of a robot has the inputs of a drive, whether or not it has the gains.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "simulate/scene/episode.h"
#include "simulate/systems/articulation/build.h"
#include "simulate/systems/event/build.h"
#include "simulate/systems/event/keys.h"

namespace kiln::event {

void warn_of_idle_targets(const Params& params, SceneModel& built) {
  using articulation::target_input;
  using articulation::target_velocity_input;
  const auto& axes = articulation::params_of(params).axes;
  std::map<std::int32_t, std::string_view> missing_gains;  // By input.
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::int32_t inputs = articulation::model_of(built.model).axes[axis].inputs;
    if (inputs < 0) continue;
    const auto& gains = axes[axis];
    if (gains.stiffness == 0) missing_gains[inputs + target_input] = "stiffness";
    if (gains.drive_damping == 0) missing_gains[inputs + target_velocity_input] = "damping";
  }
  const auto warn = [&](const std::string& writer, const Location& where,
                        std::vector<std::int32_t> inputs) {
    constexpr std::size_t most_listed = 8;
    std::erase_if(inputs, [&](std::int32_t input) { return !missing_gains.contains(input); });
    if (inputs.empty()) return;
    std::vector<std::string_view> paths;
    for (std::size_t i = 0; i < std::min(inputs.size(), most_listed); ++i)
      paths.emplace_back(built.model.inputs[inputs[i]].path);
    built.warnings.push_back(
        {where,
         fmt::format("{} writes a target that no drive follows: {}{}", writer,
                     fmt::join(paths, ", "), inputs.size() > most_listed ? ", ..." : ""),
         fmt::format("give the joint a 'drive' with a {} above 0", missing_gains[inputs[0]])});
  };
  for (const Action& action : built.controls.actions)
    warn(fmt::format("action '{}'", action.name), action.where, action.slots);

  const auto& keys = keys_of<EventKeys>();
  for (const EventPlan& event : plans_of(*built.plan).all) {
    std::vector<std::int32_t> inputs;
    for (const std::int32_t first : event.drives) {
      if (event.entry->find(keys.target) != nullptr) inputs.push_back(first + target_input);
      if (event.entry->find(keys.target_velocity) != nullptr)
        inputs.push_back(first + target_velocity_input);
    }
    warn(fmt::format("event '{}'", event.entry->name), event.entry->mark.location(), inputs);
  }
}

}  // namespace kiln::event

#include <fmt/format.h>

#include <algorithm>

#include "io/recording/recording.h"
#include "io/scene/scene_file.h"
#include "io/text/yaml_reader.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

bool has_dotted_names(const RobotDescription& robot) {
  return std::ranges::any_of(robot.links, [](const DescribedLink& link) {
    return (link.name + link.joint.name).find('.') != std::string::npos;
  });
}

/// Under physics revision 1, a wildcard in an action's input passed over the joints and links with
/// a dot in their name. These settings give each action the inputs that were recorded.
std::vector<std::string> recorded_action_inputs(const RunHeader& header) {
  constexpr std::string_view group = "control/inputs/";
  std::vector<std::string> sets;
  for (const NameList& list : header.layout.name_lists) {
    // A setting's key ends at the first '='.
    if (!list.path.starts_with(group) || list.path.find('=') != std::string::npos) continue;
    std::vector<std::string> inputs;
    inputs.reserve(list.names.size());
    for (const std::string& path : list.names) inputs.push_back(yaml_scalar(path));
    sets.push_back(fmt::format("actions.{}.input=[{}]", list.path.substr(group.size()),
                               fmt::join(inputs, ", ")));
  }
  return sets;
}

}  // namespace

Scene stored_scene(const Recording& recording, const std::vector<std::string>& sets,
                   const std::vector<api::Plugin>& plugins) {
  std::vector<SceneAsset> assets = recording.header().assets;
  std::erase_if(assets, [](const SceneAsset& entry) { return !entry.asset; });
  const auto parse = [&](const std::vector<std::string>& settings) {
    Scene parsed = parse_stored_scene(recording.header().scene_text,
                                      recording.name() + ":/scene/text", assets, settings, plugins);
    parsed.names_explicit_methods = recording.header().format_version == 1;
    return parsed;
  };
  Scene scene = parse(sets);
  if (recording.header().physics_revision != 1 ||
      std::ranges::none_of(scene.settings->robots, has_dotted_names)) {
    return scene;
  }
  std::vector<std::string> pinned = recorded_action_inputs(recording.header());
  pinned.insert(pinned.end(), sets.begin(), sets.end());
  return parse(pinned);
}

}  // namespace kiln

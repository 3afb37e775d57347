#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/data.h"
#include "api/guard.h"
#include "core/hash.h"
#include "io/scene/plugin_file.h"
#include "io/scene/scene_file.h"
#include "simulate/scene/scene_plugins.h"
#include "simulate/schema/scalar_text.h"
#include "simulate/systems/articulation/model.h"
#include "simulate/world/world.h"

namespace kiln::api {
namespace {

SceneOverrides scene_overrides(const SceneOptions& options) {
  SceneOverrides overrides{.sets = options.sets, .seed = options.seed, .plugins = options.plugins};
  for (const auto& [name, asset] : options.assets) {
    overrides.cooked.push_back({name, {asset.data(), &asset.data()->asset}});
  }
  return overrides;
}

}  // namespace

Plugin load_plugin(const std::string& path) {
  return guarded([&] { return load_plugin_file(path); });
}

Scene::Data::Data(kiln::Scene loaded) : scene(std::move(loaded)) {
  require_plugins(scene);
  built = build_model(scene);
  layout = world_layout(built.model);
  digest = hash_text(scene_text(scene));
}

Scene::Scene(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

Scene Scene::load(const std::string& path, const SceneOptions& options) {
  return guarded([&] {
    return Scene(std::make_shared<const Data>(load_scene(path, scene_overrides(options))));
  });
}

Scene Scene::parse(std::string_view text, const SceneOptions& options) {
  return guarded([&] {
    return Scene(
        std::make_shared<const Data>(parse_scene(text, "<scene>", scene_overrides(options))));
  });
}

double Scene::dt() const { return data_->scene.dt; }
std::int64_t Scene::steps() const { return data_->scene.steps; }
std::int64_t Scene::episodes() const { return data_->scene.episodes; }
const std::vector<std::string>& Scene::body_names() const { return data_->built.model.body_names; }

std::size_t Scene::body_index(std::string_view name) const {
  const std::vector<std::string>& names = body_names();
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  throw public_error(InputError({data_->scene.file}, fmt::format("there is no body '{}'", name),
                                suggest_name(name, {names.begin(), names.end()})),
                     Error::Kind::input);
}

std::vector<std::string> Scene::robot_joint_names() const {
  std::vector<std::string> names;
  for (const articulation::RobotLayout& robot :
       articulation::model_of(data_->built.model).layouts) {
    for (const std::string& joint : robot.joint_names) names.push_back(robot.name + "/" + joint);
  }
  return names;
}

std::vector<std::string> Scene::input_names() const {
  std::vector<std::string> names;
  names.reserve(data_->built.model.inputs.size());
  for (const InputName& input : data_->built.model.inputs) names.push_back(input.path);
  return names;
}

std::vector<Channel> Scene::channels() const {
  std::vector<Channel> all;
  all.reserve(data_->layout.channels.size());
  for (const kiln::Channel& channel : data_->layout.channels) {
    all.push_back({channel.path, channel.shape, channel.units, channel.cadence == Cadence::event});
  }
  return all;
}

std::vector<std::string> Scene::warnings() const {
  std::vector<std::string> all = data_->scene.warnings;
  for (const SceneWarning& warning : data_->built.warnings) all.push_back(warning.cause);
  return all;
}

}  // namespace kiln::api

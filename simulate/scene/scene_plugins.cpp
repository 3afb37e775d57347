#include "simulate/scene/scene_plugins.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "simulate/geometry/custom_shape.h"
#include "simulate/scene/build_shape.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/schema/read_entry.h"

namespace kiln {
namespace {

Member member_for(const Key& key, Value value) {
  return {std::string(key.name), {}, std::move(value)};
}

template <class Rows>
Value table_of(const Rows& rows) {
  std::vector<Value> items;
  for (const auto& row : rows) {
    std::vector<Value> numbers;
    for (const int k : {0, 1, 2}) numbers.push_back(Value::scalar(fmt::format("{}", row[k])));
    items.push_back(Value::list(std::move(numbers)));
  }
  return Value::list(std::move(items));
}

template <class Made>
PluginType::Definition stand_in_definition(const Entry& type) {
  api::Type<Made> definition{.name = type.name};
  int kind = 0;
  for (const TextsKey& names : keys_of<PluginTypeKeys>().key_names) {
    for (const std::string& name : SampledEntry(type)[names]) {
      definition.keys.push_back({.name = name, .kind = static_cast<api::Key::Kind>(kind)});
    }
    ++kind;
  }
  return definition;
}

}  // namespace

ScenePlugins::ScenePlugins(const std::vector<api::Plugin>& loaded, const Value& tree)
    : types_(plugin_types(loaded)) {
  for (const api::Plugin& plugin : loaded) known_.push_back({plugin.name, plugin.version, true});
  const Key& key = keys_of<SceneKeys>().plugins;
  const Value* listed = tree.find(key.name);
  if (listed == nullptr) return;
  const auto& keys = keys_of<PluginKeys>();
  const Setting setting = read_constant(key, *listed);
  for (const Entry& entry : setting.entries) {
    const SampledEntry plugin(entry);
    const std::string version = plugin.has(keys.version) ? plugin[keys.version] : "";
    const auto found = std::ranges::find(loaded, entry.name, &api::Plugin::name);
    if (found == loaded.end()) {
      known_.push_back({entry.name, version, false});
      for (const Entry& type : plugin[keys.types]) add_stand_in(entry.name, type);
    } else if (!version.empty() && version != found->version) {
      warnings_.push_back(
          fmt::format("the scene names version {} of plug-in '{}', and {} is loaded", version,
                      entry.name, found->version));
    }
  }
}

void ScenePlugins::add_stand_in(const std::string& plugin, const Entry& type) {
  constexpr PluginType::Definition (*definitions[])(const Entry&) = {
      stand_in_definition<api::Geometry>, stand_in_definition<api::Joint>,
      stand_in_definition<api::ContactRule>, stand_in_definition<api::DamageProgram>};
  const auto& keys = keys_of<PluginTypeKeys>();
  const auto& surface_keys = keys_of<PluginSurfaceKeys>();
  PluginType& added =
      types_.emplace_back(plugin, definitions[SampledEntry(type).option<int>(keys.kind)](type));
  for (const Entry& entry : SampledEntry(type)[keys.surfaces]) {
    const SampledEntry surface(entry);
    added.shapes[surface[surface_keys.values]] = std::make_shared<const CustomShape>(
        read_inline_mesh(surface, surface_keys.vertices, surface_keys.triangles));
  }
}

std::vector<const AddedType*> ScenePlugins::types() const {
  std::vector<const AddedType*> all;
  all.reserve(types_.size());
  for (const PluginType& type : types_) all.push_back(&type);
  return all;
}

void ScenePlugins::note_uses(const Entry& entry) {
  for (const Setting& setting : entry.settings) {
    for (const Setting& outcome : setting.outcomes()) {
      for (const Entry& inner : outcome.entries) note_uses(inner);
    }
  }
  if (entry.added_type == nullptr) return;
  PluginType& type = *std::ranges::find_if(
      types_, [&](const PluginType& other) { return &other == entry.added_type; });
  if (std::ranges::find(used_, &type) == used_.end()) used_.push_back(&type);
  if (type.kind() != PluginKind::shape) return;
  auto& shape = type.shapes[type.values_text(SampledEntry(entry))];
  if (!shape) shape = make_custom_shape(entry);
}

Value ScenePlugins::describe(const PluginType& type) const {
  const auto& keys = keys_of<PluginTypeKeys>();
  const auto& surface_keys = keys_of<PluginSurfaceKeys>();
  const std::string kind(split_words(keys.kind.key->words)[static_cast<int>(type.kind())]);
  std::vector<Member> members{member_for(keys.kind, Value::scalar(kind))};
  for (int key_kind = 0; key_kind < std::ssize(keys.key_names); ++key_kind) {
    std::vector<Value> names;
    for (const api::Key& key : type.declared_keys()) {
      if (static_cast<int>(key.kind) == key_kind) names.push_back(Value::scalar(key.name));
    }
    if (!names.empty()) members.push_back(member_for(keys.key_names[key_kind], Value::list(names)));
  }
  std::vector<Value> surfaces;
  surfaces.reserve(type.shapes.size());
  for (const auto& [values, shape] : type.shapes) {
    surfaces.push_back(
        Value::map({member_for(surface_keys.values, Value::scalar(values)),
                    member_for(surface_keys.vertices, table_of(shape->surface.vertices)),
                    member_for(surface_keys.triangles, table_of(shape->surface.triangles))}));
  }
  if (!surfaces.empty()) members.push_back(member_for(keys.surfaces, Value::list(surfaces)));
  return Value::map(std::move(members));
}

void ScenePlugins::settle(Entry& root, Scene& scene) {
  if (known_.empty()) return;
  note_uses(root);
  scene.warnings.insert(scene.warnings.end(), warnings_.begin(), warnings_.end());
  // By name, so that the order of --plugin changes nothing.
  std::ranges::sort(known_, {}, &PluginNeed::name);
  const auto& keys = keys_of<PluginKeys>();
  std::vector<Member> plugins;
  for (const PluginNeed& plugin : known_) {
    std::vector<Member> types;
    for (const PluginType* type : used_) {
      if (type->plugin == plugin.name)
        types.push_back({std::string(type->title()), {}, describe(*type)});
    }
    if (types.empty() && plugin.is_loaded) continue;
    scene.plugins.push_back(plugin);
    Value entry = Value::map({member_for(keys.types, Value::map(std::move(types)))});
    if (!plugin.version.empty())
      entry = entry.with(member_for(keys.version, Value::scalar(plugin.version)));
    plugins.push_back({plugin.name, {}, entry});
  }
  const Key& key = keys_of<SceneKeys>().plugins;
  std::erase_if(root.settings, [&](const Setting& setting) { return setting.key == &key; });
  if (!plugins.empty()) root.settings.push_back(read_constant(key, Value::map(std::move(plugins))));
}

const std::shared_ptr<const CustomShape>& custom_shape_of(const Entry& entry) {
  const PluginType& type = *plugin_type_of(entry);
  return type.shapes.at(type.values_text(SampledEntry(entry)));
}

std::shared_ptr<const CustomShape> make_custom_shape(const Entry& entry) {
  const PluginType& type = *plugin_type_of(entry);
  const auto general = type.make<api::Geometry>(SampledEntry(entry));
  const auto convex = type.make<api::ConvexGeometry>(SampledEntry(entry));
  const auto failure = [&](const std::string& why) {
    return InputError(
        entry.mark.location(),
        fmt::format("this {} of plug-in '{}' cannot be made: {}", type.title(), type.plugin, why),
        general || convex ? "check its values, or the plug-in" : "add --plugin FILE");
  };
  try {
    if (general) return std::make_shared<const CustomShape>(general);
    if (convex) return std::make_shared<const CustomShape>(convex);
  } catch (const InputError& error) {
    throw failure(error.cause);
  } catch (const std::exception& error) {
    throw failure(error.what());
  }
  throw failure("the plug-in is not loaded");
}

void require_plugins(const Scene& scene) {
  for (const PluginNeed& plugin : scene.plugins) {
    if (plugin.is_loaded) continue;
    throw InputError({scene.file},
                     fmt::format("it needs plug-in '{}'{}{}, which is not loaded", plugin.name,
                                 plugin.version.empty() ? "" : " version ", plugin.version),
                     "add --plugin FILE; kiln never loads code that a file names");
  }
}

}  // namespace kiln

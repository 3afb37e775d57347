#include "simulate/scene/plugin_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "simulate/geometry/public_values.h"
#include "simulate/scene/scene_keys.h"

namespace kiln {
namespace {

/// In the order of api::Key::Kind.
constexpr KeyKind plugin_key_kinds[] = {KeyKind::number, KeyKind::vector, KeyKind::flag,
                                        KeyKind::text};

class SampledValues final : public api::Values {
 public:
  SampledValues(const PluginType& type, const SampledEntry& entry) : type_(type), entry_(entry) {}

  double number(std::string_view key) const override {
    return entry_.component(find(key, KeyKind::number), 0);
  }
  api::Vec3 vector(std::string_view key) const override {
    const Key& found = find(key, KeyKind::vector);
    return {entry_.component(found, 0), entry_.component(found, 1), entry_.component(found, 2)};
  }
  bool flag(std::string_view key) const override {
    return entry_.component(find(key, KeyKind::flag), 0) != 0;
  }
  std::string text(std::string_view key) const override {
    return entry_.setting(find(key, KeyKind::text)).words.front();
  }

 private:
  const Key& find(std::string_view name, KeyKind kind) const {
    const Key* key = type_.find(name);
    if (key != nullptr && key->kind == kind && (entry_.has(*key) || key->default_setting)) {
      return *key;
    }
    throw std::invalid_argument(fmt::format("it declares no key '{}' of that kind", name));
  }

  const PluginType& type_;
  const SampledEntry& entry_;
};

const Section& section_with(PluginKind kind) {
  if (kind == PluginKind::shape) return keys_of<ShapeKeys>();
  const char* key = kind == PluginKind::joint  ? "joints"
                    : kind == PluginKind::rule ? "rules"
                                               : "events";
  return keys_of<SceneKeys>().find(key)->section();
}

[[noreturn]] void refuse_plugin(const std::string& plugin, const std::string& what) {
  throw InputError({}, fmt::format("plug-in '{}' {}", plugin, what), "correct the plug-in");
}

void check_plugin_name(const std::string& plugin, const std::string& name) {
  const auto is_allowed = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
  };
  if (!name.empty() && name.size() <= 64 && std::ranges::all_of(name, is_allowed)) return;
  refuse_plugin(plugin, fmt::format("has the name '{}', which is not 1 to 64 lower-case letters, "
                                    "digits and underscores",
                                    name));
}

}  // namespace

PluginType::PluginType(std::string plugin_name, Definition given)
    : plugin(std::move(plugin_name)), definition(std::move(given)) {
  std::visit([this](const auto& type) { describe(type.name, type.doc); }, definition);
  base = &section_with(kind());
  const std::string name(title());
  check_plugin_name(plugin, name);
  const auto built_in = split_words(base->type_key()->words);
  if (std::ranges::find(built_in, name) != built_in.end()) {
    refuse_plugin(plugin, fmt::format("adds the type '{}', which kiln has already", name));
  }
  if (kind() == PluginKind::damage) {
    declare(add({.name = damaged_body_key, .doc = "If not given, every fractured body."}),
            KeyKind::text);
    declare(add({.name = damage_duration_key,
                 .unit = "s",
                 .limits = positive,
                 .doc = "At least one step. If not given, it acts until the episode ends."}),
            KeyKind::number);
  }
  for (const api::Key& key : declared_keys()) {
    check_plugin_name(plugin, key.name);
    if (find(key.name) != nullptr || base->find(key.name, name) != nullptr ||
        key.name == "choice") {
      refuse_plugin(plugin, fmt::format("gives '{}' a second key '{}'", name, key.name));
    }
    try {
      declare(add({.name = key.name,
                   .unit = key.unit,
                   .fallback = key.fallback,
                   .limits = {max(key.min, -KeyLimits::widest), min(key.max, KeyLimits::widest)},
                   .required = key.fallback.empty(),
                   .fixed = kind() == PluginKind::shape,
                   .doc = key.doc}),
              plugin_key_kinds[static_cast<int>(key.kind)]);
    } catch (const InputError& error) {
      refuse_plugin(plugin, fmt::format("has a bad default in '{}': {}", name, error.cause));
    }
  }
}

PluginKind PluginType::kind() const {
  return static_cast<PluginKind>(std::max<std::size_t>(definition.index(), 1) - 1);
}

const std::vector<api::Key>& PluginType::declared_keys() const {
  return std::visit([](const auto& type) -> auto& { return type.keys; }, definition);
}

std::size_t PluginType::memory(std::size_t bodies) const {
  constexpr std::size_t far_too_many = 1 << 30;
  return std::visit(
      [&](const auto& type) {
        return min(type.memory, far_too_many) + min(type.memory_per_body, far_too_many) * bodies;
      },
      definition);
}

template <class Made>
std::shared_ptr<const Made> PluginType::make(const SampledEntry& entry) const {
  const auto* type = std::get_if<api::Type<Made>>(&definition);
  if (type == nullptr || !type->make) return nullptr;
  try {
    std::shared_ptr<const Made> made = type->make(SampledValues(*this, entry));
    if (!made) throw std::runtime_error("it made nothing");
    return made;
  } catch (const std::exception& error) {
    throw InputError(entry.where(),
                     fmt::format("plug-in '{}' refuses this {}: {}", plugin, title(), error.what()),
                     "");
  }
}

template std::shared_ptr<const api::Geometry> PluginType::make(const SampledEntry&) const;
template std::shared_ptr<const api::ConvexGeometry> PluginType::make(const SampledEntry&) const;
template std::shared_ptr<const api::Joint> PluginType::make(const SampledEntry&) const;
template std::shared_ptr<const api::ContactRule> PluginType::make(const SampledEntry&) const;
template std::shared_ptr<const api::DamageProgram> PluginType::make(const SampledEntry&) const;

std::string PluginType::values_text(const SampledEntry& entry) const {
  std::vector<std::string> parts;
  for (const Key& key : keys()) {
    const Setting& setting = entry.setting(key);
    std::string& part = parts.emplace_back(fmt::format(" {}", key.name));
    for (const Quantity& number : setting.numbers) part += fmt::format(" {}", number.constant);
    for (const std::string& word : setting.words) part += fmt::format(" {}:{}", word.size(), word);
  }
  std::ranges::sort(parts);  // A stand-in declares its keys in another order.
  return fmt::format("{}{}", title(), fmt::join(parts, ""));
}

std::deque<PluginType> plugin_types(const std::vector<api::Plugin>& plugins) {
  std::deque<PluginType> types;
  for (const api::Plugin& plugin : plugins) {
    check_plugin_name(plugin.name, plugin.name);
    if (std::ranges::count(plugins, plugin.name, &api::Plugin::name) > 1) {
      throw InputError({}, fmt::format("plug-in '{}' is given twice", plugin.name), "keep one");
    }
    if (plugin.version.empty()) refuse_plugin(plugin.name, "has an empty version");
    const auto add_all = [&](const auto& definitions) {
      for (const auto& definition : definitions) {
        if (!definition.make) refuse_plugin(plugin.name, "cannot make a " + definition.name);
        const auto twin = std::ranges::find(types, definition.name, &Section::title);
        if (twin != types.end()) {
          refuse_plugin(plugin.name, fmt::format("adds the type '{}', which plug-in '{}' has added",
                                                 definition.name, twin->plugin));
        }
        types.emplace_back(plugin.name, definition);
      }
    };
    add_all(plugin.shapes);
    add_all(plugin.convex_shapes);
    add_all(plugin.joints);
    add_all(plugin.rules);
    add_all(plugin.damage_programs);
  }
  return types;
}

}  // namespace kiln

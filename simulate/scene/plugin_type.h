// A type that a plug-in adds to scenes: its keys, and the way to make one.
#pragma once

#include <kiln/plugin.h>

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "simulate/scene/plugin_keys.h"
#include "simulate/schema/entry.h"

namespace kiln {

class CustomShape;

class PluginType final : public AddedType {
 public:
  using Definition =
      std::variant<api::Type<api::Geometry>, api::Type<api::ConvexGeometry>, api::Type<api::Joint>,
                   api::Type<api::ContactRule>, api::Type<api::DamageProgram>>;

  /// A definition without `make` stands in for one whose plug-in is not loaded.
  /// Throws InputError for a name or a default that no scene could use.
  PluginType(std::string plugin_name, Definition given);

  PluginKind kind() const;
  const std::vector<api::Key>& declared_keys() const;
  /// How many numbers one use keeps, in a scene of so many bodies.
  std::size_t memory(std::size_t bodies) const;

  /// Null for a stand-in. Throws InputError, at the entry, if the plug-in refuses its values.
  template <class Made>
  std::shared_ptr<const Made> make(const SampledEntry& entry) const;

  /// The same for all entries of this type with the same values.
  std::string values_text(const SampledEntry& entry) const;

  std::string plugin;
  Definition definition;
  /// By values_text(). It is filled while the scene is read.
  std::map<std::string, std::shared_ptr<const CustomShape>> shapes;
};

/// Null unless the entry is of a plug-in's type.
inline const PluginType* plugin_type_of(const Entry& entry) {
  return static_cast<const PluginType*>(entry.added_type);
}

/// The keys that kiln gives every damage program.
inline constexpr std::string_view damaged_body_key = "body";
inline constexpr std::string_view damage_duration_key = "duration";

/// Every type of every plug-in. Throws InputError if two have one name.
std::deque<PluginType> plugin_types(const std::vector<api::Plugin>& plugins);

}  // namespace kiln

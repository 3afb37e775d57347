// The plug-ins of one scene, and its `plugins:` key, by which it can be read without them.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "simulate/scene/plugin_type.h"
#include "simulate/scene/scene.h"

namespace kiln {

class ScenePlugins {
 public:
  /// The types of those that are loaded, and stand-ins for those that only `tree` names.
  ScenePlugins(const std::vector<api::Plugin>& loaded, const Value& tree);

  std::vector<const AddedType*> types() const;

  /// Makes the shapes that the scene uses, lists what it needs, and rewrites its `plugins:`.
  void settle(Entry& root, Scene& scene);

 private:
  void add_stand_in(const std::string& plugin, const Entry& type);
  void note_uses(const Entry& entry);
  Value describe(const PluginType& type) const;

  std::deque<PluginType> types_;
  std::vector<PluginNeed> known_;
  std::vector<std::string> warnings_;
  std::vector<const PluginType*> used_;
};

/// The shape that an entry of a plug-in's type stands for.
const std::shared_ptr<const CustomShape>& custom_shape_of(const Entry& entry);

/// Makes it anew. Throws InputError, at the entry, if it is no solid.
std::shared_ptr<const CustomShape> make_custom_shape(const Entry& entry);

/// Throws InputError if the scene needs a plug-in that is not loaded.
void require_plugins(const Scene& scene);

}  // namespace kiln

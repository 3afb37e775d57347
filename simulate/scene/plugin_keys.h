#pragma once

#include "simulate/schema/key.h"

namespace kiln {

/// In the order of the words of PluginTypeKeys::kind.
enum class PluginKind : std::uint8_t { shape, joint, rule, damage };

struct PluginSurfaceKeys : Section {
  PluginSurfaceKeys() : Section("Plug-in surface", "How one shape looks.") {}

  TextKey values =
      add({.name = "values", .required = true, .doc = "The keys that it was made from."});
  TableKey vertices =
      add({.name = "vertices", .unit = "m", .count = 3, .required = true, .doc = "As for a mesh."});
  TableKey triangles = add({.name = "triangles",
                            .limits = {0, 1e9},
                            .count = 3,
                            .required = true,
                            .doc = "As for a mesh."});
};

struct PluginTypeKeys : Section {
  PluginTypeKeys() : Section("Plug-in type", "Enough to read a type without its plug-in.") {}

  OptionKey kind = add({.name = "kind",
                        .words = "shape joint rule damage",
                        .required = true,
                        .doc = "What it is a type of."});
  // In the order of api::Key::Kind.
  TextsKey key_names[4] = {add({.name = "numbers", .doc = "The names of its keys of this kind."}),
                           add({.name = "vectors", .doc = "The names of its vectors."}),
                           add({.name = "flags", .doc = "The names of its flags."}),
                           add({.name = "texts", .doc = "The names of its texts."})};
  ListKey surfaces = add({.name = "surfaces",
                          .only = "shape",
                          .section = section_of<PluginSurfaceKeys>,
                          .doc = "One for each set of values in the scene."});
};

struct PluginKeys : Section {
  PluginKeys() : Section("Plug-in", "One that the scene needs. Naming it loads nothing.") {}

  TextKey version = add({.name = "version", .doc = "Another one gets a warning."});
  NamedKey types = add({.name = "types",
                        .section = section_of<PluginTypeKeys>,
                        .doc = "Those that the scene uses."});
};

}  // namespace kiln

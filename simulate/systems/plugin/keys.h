#pragma once

#include "simulate/scene/scene_keys.h"
#include "simulate/schema/key.h"

namespace kiln::plugin {

struct RuleKeys : Section {
  RuleKeys() : Section("Rule", "Filters pairs or changes contacts, by a plug-in's code.") {}

  OptionKey type = add(
      {.name = "type", .required = true, .extensible = true, .doc = "One that a plug-in adds."});
  TextsKey bodies =
      add({.name = "bodies", .doc = "It sees the contacts of these bodies. If not given, of all."});
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey rules = section.add({.name = "rules",
                                .section = section_of<RuleKeys>,
                                .doc = "Each contact meets them in the order written."});
};

}  // namespace kiln::plugin

#pragma once

#include "simulate/scene/added_keys.h"
#include "simulate/scene/material_presets.h"
#include "simulate/schema/key.h"

namespace kiln {

struct MaterialKeys : Section {
  MaterialKeys()
      : Section("Material",
                "Two materials combine by the geometric mean of friction, the larger restitution "
                "and the larger rolling friction.") {
    expand_preset = with_material_preset;
  }

  NumberKey density = add({.name = "density",
                           .unit = "kg/m^3",
                           .fallback = "1000",
                           .limits = positive,
                           .doc = "Gives the mass, unless the body states one."});
  OptionKey preset = add({.name = "preset",
                          .words = material_preset_names,
                          .doc = "Gives the density, stiffness and strength that are not stated. "
                                 "Its name alone may stand for a material."});
  NumberKey friction = add({.name = "friction",
                            .fallback = "0.6",
                            .limits = {0, 1e6},
                            .doc = "Sets both static and dynamic friction."});
  NumberKey static_friction =
      add({.name = "static_friction",
           .limits = {0, 1e6},
           .doc = "In place of `friction` at rest. It caps dynamic friction."});
  NumberKey dynamic_friction = add({.name = "dynamic_friction",
                                    .limits = {0, 1e6},
                                    .doc = "In place of `friction` while sliding."});
  NumberKey rolling_friction =
      add({.name = "rolling_friction",
           .unit = "m",
           .fallback = "0",
           .limits = {0, 1e6},
           .doc = "The torque that resists rolling, over the normal force."});
  NumberKey restitution = add({.name = "restitution",
                               .fallback = "0",
                               .limits = {0, 1},
                               .doc = "The speed of a rebound over that of the impact."});
  AddedKeys added{*this};
  NumberKey young = add({.name = "young",
                         .unit = "Pa",
                         .limits = positive,
                         .doc = "Young's modulus. If not given, a soft body has 1e6, and a rod or "
                                "a cloth hardly stretches, but springs and `fem` have 1e6. "
                                "A fractured body has that of a concrete of its compressive "
                                "strength, and what strikes it is rigid."});
  NumberKey poisson =
      add({.name = "poisson",
           .fallback = "0.2",
           .limits = {.low = -1, .high = 0.5, .above_low = true},
           .doc = "Poisson's ratio of a deformable, or of a contact with a chunk."});
};

}  // namespace kiln

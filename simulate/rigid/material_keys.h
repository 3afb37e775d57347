#pragma once

#include "simulate/destruction/keys.h"
#include "simulate/scene/key.h"

namespace kiln {

struct MaterialKeys : Section {
  MaterialKeys()
      : Section("Material",
                "Two materials combine by the geometric mean of friction, the larger restitution "
                "and the larger rolling friction.") {}

  NumberKey density = add({.name = "density",
                           .unit = "kg/m^3",
                           .fallback = "1000",
                           .limits = positive,
                           .doc = "Gives the mass, unless the body states one."});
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
  SectionKey strength = add({.name = "strength",
                             .fallback = "{}",
                             .section = section_of<StrengthKeys>,
                             .doc = "Of a fractured body's bonds."});
  SectionKey elastic_limit = add({.name = "elastic_limit",
                                  .section = section_of<ElasticLimitKeys>,
                                  .doc = "Between it and the strength, damage accrues."});
  NumberKey damage_rate =
      add({.name = "damage_rate",
           .unit = "1/s",
           .fallback = "1",
           .limits = non_negative,
           .doc = "The health that a bond loses each second just below its strength."});
  NumberKey impact_damage =
      add({.name = "impact_damage",
           .fallback = "1",
           .limits = {0, 1e9},
           .doc = "Multiplies the stress that an impact causes within a chunk; 0 spares chunks."});
  NumberKey impact_time = add({.name = "impact_time",
                               .unit = "s",
                               .fallback = "1e-3",
                               .limits = {1e-9, 1e3},
                               .doc = "An impact loads bonds with its impulse over this time."});
  NumberKey young =
      add({.name = "young",
           .unit = "Pa",
           .limits = positive,
           .doc = "Young's modulus of a soft body or a cloth. If not given it is 1e6, and the "
                  "edges of an `xpbd` cloth are rigid."});
  NumberKey poisson = add({.name = "poisson",
                           .fallback = "0.2",
                           .limits = {.low = -1, .high = 0.5, .above_low = true},
                           .doc = "Poisson's ratio of a soft body, an `fem` cloth or a bond."});
};

}  // namespace kiln

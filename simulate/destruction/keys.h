#pragma once

#include "simulate/scene/key.h"

namespace kiln {

struct StrengthKeys : Section {
  StrengthKeys()
      : Section("Strength",
                "The stresses at which a bond between chunks fails. The defaults are concrete's.") {
  }

  NumberKey compression = add({.name = "compression",
                               .unit = "Pa",
                               .fallback = "30e6",
                               .limits = positive,
                               .doc = "Pushing the chunks together."});
  NumberKey tension = add({.name = "tension",
                           .unit = "Pa",
                           .fallback = "3e6",
                           .limits = positive,
                           .doc = "Pulling them apart."});
  NumberKey shear = add({.name = "shear",
                         .unit = "Pa",
                         .fallback = "4e6",
                         .limits = positive,
                         .doc = "Along their shared face."});
};

struct ElasticLimitKeys : Section {
  ElasticLimitKeys()
      : Section("Elastic limit",
                "The stresses above which a bond loses health. Each is the material's `strength` "
                "if not given, so that bonds are brittle.") {}

  NumberKey compression = add({.name = "compression",
                               .unit = "Pa",
                               .limits = non_negative,
                               .doc = "At most the strength."});
  NumberKey tension =
      add({.name = "tension", .unit = "Pa", .limits = non_negative, .doc = "Likewise."});
  NumberKey shear =
      add({.name = "shear", .unit = "Pa", .limits = non_negative, .doc = "Likewise."});
};

struct DebrisKeys : Section {
  DebrisKeys()
      : Section("Debris",
                "Small pieces vanish some time after they come loose, unless a joint holds them.") {
  }

  NumberKey max_volume = add({.name = "max_volume",
                              .unit = "m^3",
                              .limits = positive,
                              .required = true,
                              .doc = "Larger pieces stay."});
  NumberKey lifetime = add({.name = "lifetime",
                            .unit = "s",
                            .limits = non_negative,
                            .required = true,
                            .doc = "At least one step."});
};

struct PinKeys : Section {
  PinKeys()
      : Section("Pin",
                "A box in the world frame. A chunk's outer triangles that lie wholly inside it at "
                "step 0 form one bond to the world. The box moves with each copy of `repeat`.") {}

  VectorKey min = add({.name = "min", .unit = "m", .required = true, .doc = "Its lowest corner."});
  VectorKey max = add({.name = "max", .unit = "m", .required = true, .doc = "Its highest corner."});
};

}  // namespace kiln

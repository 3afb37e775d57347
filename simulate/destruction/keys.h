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

struct PinKeys : Section {
  PinKeys()
      : Section("Pin",
                "A box in the world frame. A chunk's outer triangles that lie wholly inside it at "
                "step 0 form one bond to the world. The box moves with each copy of `repeat`.") {}

  VectorKey min = add({.name = "min", .unit = "m", .required = true, .doc = "Its lowest corner."});
  VectorKey max = add({.name = "max", .unit = "m", .required = true, .doc = "Its highest corner."});
};

}  // namespace kiln

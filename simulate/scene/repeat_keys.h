#pragma once

#include "simulate/scene/key.h"

namespace kiln {

struct RepeatKeys : Section {
  RepeatKeys()
      : Section("Repeat",
                "Copies on a grid, named NAME/0, NAME/1 and so on, with x counting fastest. Each "
                "copy draws for itself.") {}

  IntegersKey count = add({.name = "count",
                           .limits = {1, 1e6},
                           .required = true,
                           .doc = "Copies along x, y and z. One number counts along x."});
  VectorKey step = add({.name = "step",
                        .unit = "m",
                        .fallback = "[0, 0, 0]",
                        .fixed = true,
                        .doc = "The spacing along the world's x, y and z."});
};

}  // namespace kiln

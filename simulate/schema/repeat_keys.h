#pragma once

#include "simulate/schema/key.h"

namespace kiln {

struct RepeatKeys : Section {
  RepeatKeys()
      : Section("Repeat",
                "Copies on a grid, named NAME/0, NAME/1 and so on, with x counting fastest. Each "
                "copy has its own samples.") {}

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

struct ScatterKeys : Section {
  ScatterKeys()
      : Section("Scatter",
                "Copies at random places, named as by `repeat`. Each has its origin in a box, and "
                "overlaps no other body at step 0.") {}

  IntegerKey count =
      add({.name = "count", .fallback = "1", .limits = {1, 1e6}, .doc = "How many copies."});
  VectorKey min =
      add({.name = "min", .unit = "m", .required = true, .doc = "The box's lowest corner."});
  VectorKey max = add({.name = "max", .unit = "m", .required = true, .doc = "Its highest corner."});
  NumberKey gap = add({.name = "gap",
                       .unit = "m",
                       .fallback = "0",
                       .limits = {0, 1e7},
                       .doc = "The least distance from other bodies."});
};

}  // namespace kiln

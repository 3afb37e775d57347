#pragma once

#include "simulate/schema/key.h"

namespace kiln {

struct SolverKeys : Section {
  SolverKeys() : Section("Solver", "The same in every episode.") {}

  OptionKey type =
      add({.name = "type",
           .fallback = "tgs",
           .words = "tgs pgs",
           .doc = "`tgs` takes sub-steps of one pass each; `pgs` iterates within one step."});
  IntegerKey substeps = add({.name = "substeps",
                             .fallback = "4",
                             .limits = {1, 1000},
                             .doc = "Of `tgs`. More make stacks and chains stiffer."});
  IntegerKey max_substeps =
      add({.name = "max_substeps",
           .fallback = "1000",
           .limits = {1, 1e6},
           .doc = "Deformables raise `substeps` to what they need, up to this."});
  IntegerKey iterations =
      add({.name = "iterations", .fallback = "8", .limits = {1, 1000}, .doc = "Of `pgs`."});
  FlagKey sleep = add({.name = "sleep",
                       .fallback = "true",
                       .doc = "Whether bodies at rest stop being simulated until disturbed."});
  NumberKey restitution_threshold = add({.name = "restitution_threshold",
                                         .unit = "m/s",
                                         .fallback = "0.2",
                                         .limits = non_negative,
                                         .doc = "Slower impacts do not bounce."});
};

}  // namespace kiln

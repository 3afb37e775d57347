#pragma once

#include "simulate/schema/key.h"

namespace kiln {

struct SolverKeys : Section {
  SolverKeys() : Section("Solver", "The same in every episode.") {}

  OptionKey type = add(
      {.name = "type",
       .fallback = "auto",
       .words = "auto tgs pgs",
       .doc =
           "`auto` gives each island the work that its error calls for. `tgs` takes a fixed number "
           "of sub-steps of one pass each, and `pgs` a fixed number of passes in one step."});
  NumberKey tolerance =
      add({.name = "tolerance",
           .fallback = "0.005",
           .limits = {1e-4, 0.1},
           .doc = "The bound on lasting penetration and joint gaps, as a share of the smaller "
                  "body's least extent. Passing ones may be ten times as large."});
  IntegerKey substeps =
      add({.name = "substeps",
           .limits = {1, 1000},
           .doc = "How many `tgs` takes: 4 by default. Under `auto` it is the "
                  "least count, and the count of islands with a fractured body."});
  IntegerKey max_substeps =
      add({.name = "max_substeps",
           .fallback = "1000",
           .limits = {1, 1e6},
           .doc = "Deformables raise `substeps` to what they need, up to this."});
  IntegerKey iterations =
      add({.name = "iterations",
           .fallback = "8",
           .limits = {1, 1000},
           .doc = "How many passes `pgs` takes. Under `auto` it is the least "
                  "count, for groups of a direct island that are too large to factor."});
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

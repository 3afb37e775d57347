#pragma once

#include "simulate/scene/scene_keys.h"
#include "simulate/scene/shape_keys.h"

namespace kiln::query {

struct QueryKeys : Section {
  QueryKeys() : Section("Query", "Looks for rigid bodies in every recorded frame.") {}

  // In the order of QueryType.
  OptionKey type =
      add({.name = "type",
           .words = "raycast sweep overlap",
           .required = true,
           .doc = "A ray or a sweep gives its first hit, and an overlap its deepest."});
  TextKey body = add({.name = "body", .doc = "It carries the query, and is never found by it."});
  PoseKeys pose{*this, "Of its start, in the frame of `body`, or else of the world."};
  VectorKey direction = add({.name = "direction",
                             .only = "raycast sweep",
                             .required = true,
                             .doc = "In the same frame."});
  NumberKey distance = add({.name = "distance",
                            .only = "raycast sweep",
                            .unit = "m",
                            .limits = shape_lengths,
                            .required = true,
                            .doc = "How far it looks."});
  SectionKey shape = add({.name = "shape",
                          .only = "sweep overlap",
                          .required = true,
                          .section = section_of<ShapeKeys>,
                          .doc = "A convex one."});
  IntegerKey mask = add({.name = "mask",
                         .fallback = "0xffffffff",
                         .limits = {0, 0xffffffff},
                         .doc = "The bits of the groups that it finds."});
  FlagKey triggers =
      add({.name = "triggers", .fallback = "false", .doc = "Whether it finds triggers too."});
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey queries = section.add(
      {.name = "queries", .section = section_of<QueryKeys>, .doc = "Rays, sweeps and overlaps."});
};

}  // namespace kiln::query

#pragma once

#include "simulate/scene/material_keys.h"
#include "simulate/schema/pose_keys.h"

namespace kiln {

/// In the order of the words of ShapeKeys::type.
enum class ShapeWord : std::uint8_t {
  sphere,
  capsule,
  box,
  hull,
  cylinder,
  cone,
  ellipsoid,
  plane,
  mesh,
  heightfield,
  compound,
  added,  ///< By a plug-in.
};

inline constexpr KeyLimits shape_lengths{.low = 0, .high = 1e7, .above_low = true};
inline constexpr KeyLimits shape_coordinates{-1e7, 1e7};

inline const Section& compound_part_section();

struct ShapeKeys : Section {
  ShapeKeys()
      : Section("Shape",
                "Centred on the origin of its frame, with its axis along z. A plane is solid below "
                "z = 0. Planes, meshes and heightfields are for static and kinematic bodies.") {}

  OptionKey type = add(
      {.name = "type",
       .words = "sphere capsule box hull cylinder cone ellipsoid plane mesh heightfield compound",
       .required = true,
       .extensible = true,
       .doc = "Which shape."});
  NumberKey radius = add({.name = "radius",
                          .only = "sphere capsule cylinder cone",
                          .unit = "m",
                          .limits = shape_lengths,
                          .required = true,
                          .doc = "A cone's is that of its base."});
  NumberKey length =
      add({.name = "length",
           .only = "capsule cylinder cone",
           .unit = "m",
           .limits = shape_lengths,
           .required = true,
           .doc = "Along z. A capsule's caps come on top, and a cone's apex points up."});
  VectorKey size = add({.name = "size",
                        .only = "box",
                        .unit = "m",
                        .limits = shape_lengths,
                        .required = true,
                        .one_for_all = true,
                        .doc = "Full extents along x, y and z."});
  VectorKey radii = add({.name = "radii",
                         .only = "ellipsoid",
                         .unit = "m",
                         .limits = shape_lengths,
                         .required = true,
                         .doc = "Semi-axes along x, y and z."});
  TableKey points = add({.name = "points",
                         .only = "hull",
                         .unit = "m",
                         .limits = shape_coordinates,
                         .count = 3,
                         .required = true,
                         .doc = "The shape is their convex hull."});
  NumberKey margin =
      add({.name = "margin",
           .only = "sphere capsule box hull cylinder cone ellipsoid",
           .unit = "m",
           .fallback = "0",
           .limits = {0, 1e7},
           .doc = "Grows the shape on all sides, which rounds it. Mass includes it."});
  TableKey vertices = add({.name = "vertices",
                           .only = "mesh",
                           .unit = "m",
                           .limits = shape_coordinates,
                           .count = 3,
                           .required = true,
                           .doc = "For a mesh in a file, use an asset."});
  TableKey triangles = add({.name = "triangles",
                            .only = "mesh",
                            .limits = {0, 1e9},
                            .count = 3,
                            .required = true,
                            .doc = "Vertex numbers from 0, counter-clockwise seen from outside."});
  TableKey heights = add({.name = "heights",
                          .only = "heightfield",
                          .unit = "m",
                          .limits = shape_coordinates,
                          .required = true,
                          .doc = "Rows by rising y, each by rising x; at least two of each."});
  PairKey extent = add({.name = "size",
                        .only = "heightfield",
                        .unit = "m",
                        .limits = shape_lengths,
                        .required = true,
                        .doc = "Full extents along x and y."});
  ListKey parts = add({.name = "parts",
                       .only = "compound",
                       .required = true,
                       .section = compound_part_section,
                       .doc = "Where parts overlap, their mass counts twice."});
};

struct PartKeys : Section {
  PartKeys() : Section("Part", "One shape of a compound.") {}

  SectionKey shape = add(
      {.name = "shape", .required = true, .section = section_of<ShapeKeys>, .doc = "Any shape."});
  PoseKeys pose{*this, "In the compound's frame."};
  SectionKey material = add({.name = "material",
                             .refers_to = "materials",
                             .section = section_of<MaterialKeys>,
                             .doc = "In place of the body's."});
};

inline const Section& compound_part_section() { return keys_of<PartKeys>(); }

}  // namespace kiln

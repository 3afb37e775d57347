#pragma once

#include "simulate/scene/shape_keys.h"
#include "simulate/schema/repeat_keys.h"

namespace kiln::deformable {

/// The keys that cloths, soft bodies and particles share, for a section to include.
struct MatterKeys {
  Section& section;

  TextKey asset = section.add({.name = "asset",
                               .fixed = true,
                               .refers_to = "assets",
                               .doc = "A cooked mesh. To be filled, it must be closed."});
  SectionKey material = section.add({.name = "material",
                                     .fallback = "{}",
                                     .refers_to = "materials",
                                     .section = section_of<MaterialKeys>,
                                     .doc = "A name, or the keys in place."});
  PoseKeys pose{section, "Of its own frame."};
  VectorKey velocity = section.add({.name = "velocity",
                                    .unit = "m/s",
                                    .fallback = "[0, 0, 0]",
                                    .doc = "Of its frame's origin."});
  VectorKey angular_velocity = section.add({.name = "angular_velocity",
                                            .unit = "rad/s",
                                            .fallback = "[0, 0, 0]",
                                            .doc = "In the world frame."});
  NumberKey damping = section.add({.name = "damping",
                                   .unit = "1/s",
                                   .fallback = "0",
                                   .limits = {0, 1e9},
                                   .doc = "The rate at which velocity decays."});
  NumberKey rest_offset = section.add(
      {.name = "rest_offset",
       .unit = "m",
       .limits = shape_lengths,
       .doc = "The distance that it keeps from surfaces. If not given, 0.15 of a cloth's typical "
              "edge, 0.1 of a soft body's, or half the spacing of particles."});
  NumberKey contact_offset = section.add(
      {.name = "contact_offset",
       .unit = "m",
       .limits = shape_lengths,
       .doc =
           "Other deformables this near are listed as contacts. More makes longer lists that "
           "last longer. If not given, `rest_offset` and 0.18 of an edge or 0.3 of the spacing."});
  IntegerKey group = section.add(
      {.name = "group", .fallback = "1", .limits = {0, 0xffffffff}, .doc = "As a body's."});
  IntegerKey mask = section.add(
      {.name = "mask", .fallback = "0xffffffff", .limits = {0, 0xffffffff}, .doc = "As a body's."});
  SectionKey repeat = section.add({.name = "repeat",
                                   .fixed = true,
                                   .section = section_of<RepeatKeys>,
                                   .doc = "Copies on a grid, named NAME/0, NAME/1 and so on."});
};

/// Those of cloths and soft bodies.
struct ElasticKeys {
  Section& section;

  NumberKey mass = section.add({.name = "mass",
                                .unit = "kg",
                                .limits = {1e-12, 1e12},
                                .doc = "In place of that from the material's density."});
  NumberKey scale = section.add({.name = "scale",
                                 .fallback = "1",
                                 .limits = {1e-4, 1e4},
                                 .doc = "Multiplies its size, but not a cloth's thickness."});
  VectorKey prestretch =
      section.add({.name = "prestretch",
                   .fallback = "1",
                   .limits = {-10, 10},
                   .one_for_all = true,
                   .doc = "Stretches it along its axes at step 0, away from its shape at rest."});
  NumberKey internal_damping =
      section.add({.name = "internal_damping",
                   .unit = "1/s",
                   .fallback = "0",
                   .limits = {0, 1e9},
                   .doc = "Like `damping`, but unless it is pinned its rigid motion is spared."});
  FlagKey self_collision = section.add(
      {.name = "self_collision", .fallback = "true", .doc = "Whether it collides with itself."});
};

struct RegionKeys : Section {
  RegionKeys() : Section("Region", "A box along the axes, which picks the vertices in it.") {}

  VectorKey min = add({.name = "min", .unit = "m", .required = true, .doc = "Its lowest corner."});
  VectorKey max = add({.name = "max", .unit = "m", .required = true, .doc = "Its highest corner."});
};

struct ClothGridKeys : Section {
  ClothGridKeys()
      : Section("Grid",
                "In the cloth's xy plane, about its origin. Vertices count along x first.") {}

  PairKey size = add({.name = "size",
                      .unit = "m",
                      .limits = {1e-5, 1e5},
                      .required = true,
                      .doc = "Full extents along x and y."});
  IntegersKey vertices = add({.name = "vertices",
                              .limits = {2, 1e5},
                              .count = 2,
                              .required = true,
                              .doc = "Along x and y."});
  OptionKey diagonals =
      add({.name = "diagonals",
           .fallback = "both",
           .words = "both one",
           .doc = "Of each cell. With `one`, the cloth is not its mirror image."});
};

struct ClothKeys : Section {
  ClothKeys() : Section("Cloth", "It needs a `grid` or an `asset`.") {}

  OptionKey method = add({.name = "method",
                          .fallback = "xpbd",
                          .words = "explicit semi_implicit implicit pbd jacobi xpbd fem",
                          .doc = "The first three are springs, the next three projected edges."});
  SectionKey grid = add({.name = "grid",
                         .fixed = true,
                         .excludes = "asset",
                         .section = section_of<ClothGridKeys>,
                         .doc = "A flat sheet."});
  MatterKeys matter{*this};
  ElasticKeys elastic{*this};
  NumberKey thickness = add({.name = "thickness",
                             .unit = "m",
                             .fallback = "0.0002",
                             .limits = {1e-9, 1e3},
                             .doc = "With the material, it gives mass and stiffness."});
  NumberKey shear = add({.name = "shear",
                         .only = "explicit semi_implicit implicit pbd jacobi xpbd",
                         .fallback = "0.2",
                         .limits = {1e-6, 1},
                         .doc = "The stiffness of a grid's diagonals over that of its edges."});
  NumberKey stiffness =
      add({.name = "stiffness",
           .only = "pbd jacobi",
           .fallback = "1",
           .limits = {0, 1},
           .doc = "The share of its error that a projection takes from an edge."});
  NumberKey bending =
      add({.name = "bending",
           .unit = "N m",
           .limits = {0, 1e12},
           .doc = "Bending stiffness. If not given, that of a plate of the material, or without "
                  "`young` that of a fabric whose bending length is 2 cm."});
  IntegerKey iterations =
      add({.name = "iterations",
           .only = "pbd xpbd",
           .fallback = "1",
           .limits = {1, 200},
           .doc = "In each sub-step. More sub-steps do more for the same cost."});
  IntegerKey jacobi_iterations = add({.name = "iterations",
                                      .only = "jacobi",
                                      .fallback = "8",
                                      .limits = {1, 200},
                                      .doc = "In each sub-step."});
  IntegersKey pin =
      add({.name = "pin",
           .limits = {0, 1e9},
           .doc = "The numbers of vertices that stay where they start. For a box, use `pin_box`."});
  SectionKey pin_box =
      add({.name = "pin_box",
           .section = section_of<RegionKeys>,
           .doc = "Pins those that start in it. World frame; it moves with each copy."});
  VectorKey wind = add({.name = "wind",
                        .unit = "m/s",
                        .limits = {-1e4, 1e4},
                        .doc = "The air's velocity. If not given, there is no air."});
  NumberKey air_density = add({.name = "air_density",
                               .unit = "kg/m^3",
                               .fallback = "1.2",
                               .limits = {0, 1e6},
                               .doc = "Of the `wind`."});
  NumberKey pressure = add({.name = "pressure",
                            .unit = "Pa",
                            .limits = {-1e12, 1e12},
                            .doc = "Inside a closed mesh at rest. It falls as the volume grows."});
};

struct SoftBodyKeys : Section {
  SoftBodyKeys() : Section("Soft body", "It needs a `shape` or an `asset`.") {}

  OptionKey model = add({.name = "model",
                         .fallback = "corotated",
                         .words = "corotated neo_hookean",
                         .doc = "They agree at small strains. Rubber is `neo_hookean`."});
  SectionKey shape = add({.name = "shape",
                          .fixed = true,
                          .excludes = "asset",
                          .section = section_of<ShapeKeys>,
                          .doc = "Any but a plane or a heightfield."});
  NumberKey resolution =
      add({.name = "resolution",
           .unit = "m",
           .limits = shape_lengths,
           .fixed = true,
           .doc = "The size of a tetrahedron. If not given, the asset's own are used, or else a "
                  "tenth of the longest side."});
  MatterKeys matter{*this};
  ElasticKeys elastic{*this};
  SectionKey pin =
      add({.name = "pin",
           .section = section_of<RegionKeys>,
           .doc = "Pins the nodes that start in it. World frame; it moves with each copy."});
  TextsKey record = add({.name = "record", .words = "stress", .doc = "Channels beyond the usual."});
};

struct AttachmentKeys : Section {
  AttachmentKeys()
      : Section(
            "Attachment",
            "Ties places of a deformable, given by `vertices`, `points` or `box`, to where they "
            "start on something else.") {}

  TextKey deformable =
      add({.name = "deformable", .required = true, .doc = "A cloth, a soft body or particles."});
  TextKey to =
      add({.name = "to",
           .fallback = "world",
           .doc = "`world`, a body, or a cloth or soft body, at whose nearest point they end."});
  IntegersKey vertices = add({.name = "vertices", .limits = {0, 1e9}, .doc = "By number."});
  TableKey points = add({.name = "points",
                         .unit = "m",
                         .limits = shape_coordinates,
                         .count = 3,
                         .doc = "In its own frame. Each is a place in the nearest triangle or "
                                "tetrahedron."});
  SectionKey box = add({.name = "box",
                        .fixed = true,
                        .section = section_of<RegionKeys>,
                        .doc = "In its own frame."});
  FlagKey collide =
      add({.name = "collide", .fallback = "false", .doc = "Whether the two still collide."});
};

}  // namespace kiln::deformable

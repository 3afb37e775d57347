#pragma once

#include "simulate/scene/shape_keys.h"
#include "simulate/schema/repeat_keys.h"

namespace kiln::deformable {

inline constexpr KeyDeclaration asset_declaration{
    .name = "asset",
    .fixed = true,
    .refers_to = "assets",
    .doc = "A cooked mesh. To be filled, it must be closed."};

/// The keys that all deformables share, for a section to include.
struct MatterKeys {
  Section& section;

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
              "edge, 0.1 of a soft body's, a rod's radius, or half the spacing of particles."});
  NumberKey contact_offset = section.add(
      {.name = "contact_offset",
       .unit = "m",
       .limits = shape_lengths,
       .doc =
           "The explicit methods list other deformables this near as contacts. More makes lists "
           "that "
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

/// Those of cloths, soft bodies and rods.
struct ElasticKeys {
  Section& section;

  NumberKey mass = section.add({.name = "mass",
                                .unit = "kg",
                                .limits = {1e-12, 1e12},
                                .doc = "In place of that from the material's density."});
  NumberKey scale =
      section.add({.name = "scale",
                   .fallback = "1",
                   .limits = {1e-4, 1e4},
                   .doc = "Multiplies its size, but not a cloth's thickness or a rod's radius."});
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
                          .fallback = "auto",
                          .words = "auto explicit semi_implicit implicit pbd jacobi xpbd fem",
                          .doc = "`auto` solves to a tolerance. The next three are springs, and "
                                 "the three after them projected edges."});
  SectionKey grid = add({.name = "grid",
                         .fixed = true,
                         .excludes = "asset",
                         .section = section_of<ClothGridKeys>,
                         .doc = "A flat sheet."});
  TextKey asset = add(asset_declaration);
  MatterKeys matter{*this};
  ElasticKeys elastic{*this};
  NumberKey thickness = add({.name = "thickness",
                             .unit = "m",
                             .fallback = "0.0002",
                             .limits = {1e-9, 1e3},
                             .doc = "With the material, it gives mass and stiffness."});
  NumberKey shear =
      add({.name = "shear",
           .only = "auto explicit semi_implicit implicit pbd jacobi xpbd",
           .limits = {1e-6, 1},
           .doc = "The stiffness of a grid's diagonals over that of its edges. Without it "
                  "that is 0.2, but auto with young is isotropic."});
  double shear_of(const SampledEntry& own) const { return own.has(shear) ? own[shear] : 0.2; }
  NumberKey stiffness =
      add({.name = "stiffness",
           .only = "auto pbd jacobi",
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
           .only = "auto pbd xpbd",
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
  NumberKey strain_limit = add({.name = "strain_limit",
                                .only = "auto",
                                .limits = {1e-3, 10},
                                .doc = "The strain that no load takes an edge past. If not given, "
                                       "0.01, or none if the material gives `young`."});
  NumberKey tear_strength =
      add({.name = "tear_strength",
           .only = "auto",
           .unit = "N/m",
           .limits = positive,
           .doc = "The tension at which it tears. If not given, it never does."});
  TableKey seams = add(
      {.name = "seams",
       .only = "auto",
       .limits = {0, 1e9},
       .count = 2,
       .fixed = true,
       .doc =
           "Pairs of its vertices that are sewn together. They are drawn to each other at 1 m/s."});
};

struct SoftBodyKeys : Section {
  SoftBodyKeys() : Section("Soft body", "It needs a `shape` or an `asset`.") {}

  OptionKey model = add({.name = "model",
                         .fallback = "corotated",
                         .words = "corotated neo_hookean",
                         .doc = "They agree at small strains. Rubber is `neo_hookean`."});
  OptionKey method = add(
      {.name = "method",
       .fallback = "auto",
       .words = "auto explicit",
       .doc =
           "`auto` solves to a tolerance. `explicit` takes sub-steps that resolve its stiffness."});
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
  TextKey asset = add(asset_declaration);
  MatterKeys matter{*this};
  ElasticKeys elastic{*this};
  SectionKey pin =
      add({.name = "pin",
           .section = section_of<RegionKeys>,
           .doc = "Pins the nodes that start in it. World frame; it moves with each copy."});
  TextsKey record = add({.name = "record", .words = "stress", .doc = "Channels beyond the usual."});
};

struct RodKeys : Section {
  RodKeys() : Section("Rod", "A rope, a cable, a wire or a hair, of round section.") {}

  TableKey points = add({.name = "points",
                         .unit = "m",
                         .limits = shape_coordinates,
                         .count = 3,
                         .required = true,
                         .fixed = true,
                         .doc = "The corners of its centre line, in its own frame."});
  IntegerKey segments =
      add({.name = "segments",
           .limits = {1, 1e6},
           .doc = "How many equal parts the line is cut into. If not given, `points` are its "
                  "vertices, but a single line is cut into 20."});
  NumberKey radius = add({.name = "radius",
                          .unit = "m",
                          .limits = shape_lengths,
                          .required = true,
                          .doc = "With the material, it gives mass and stiffness."});
  MatterKeys matter{*this};
  ElasticKeys elastic{*this};
  NumberKey bending =
      add({.name = "bending",
           .unit = "N m^2",
           .limits = {1e-18, 1e12},
           .doc = "E I, in place of that of a solid bar. Torsional stiffness follows it. Without "
                  "either this or `young`, it bends like rubber of 1 MPa."});
  FlagKey straight =
      add({.name = "straight",
           .fallback = "false",
           .doc = "Whether it is straight at rest. If not, it rests in the shape of `points`."});
  NumberKey twist =
      add({.name = "twist",
           .unit = "rad",
           .fallback = "0",
           .limits = {-1e6, 1e6},
           .doc = "How far its last end is turned against its first at step 0, away from rest."});
  IntegersKey pin = add({.name = "pin",
                         .limits = {0, 1e9},
                         .doc = "The numbers of vertices that stay where they start. A segment "
                                "between two of them cannot twist."});
  IntegersKey clamp = add({.name = "clamp",
                           .limits = {0, 1e9},
                           .doc = "Vertices that are pinned, and at which it cannot turn either."});
};

/// The system's keys in a material.
struct PlasticKeys {
  using Host = MaterialKeys;
  Section& section;

  NumberKey yield_stress = section.add(
      {.name = "yield_stress",
       .unit = "Pa",
       .fallback = "0",
       .limits = non_negative,
       .doc =
           "The von Mises stress past which a soft body deforms for good. With 0 it never does."});
  NumberKey hardening = section.add(
      {.name = "hardening",
       .fallback = "0.01",
       .limits = {1e-4, 1},
       .doc = "The slope of stress over strain past `yield_stress`, as a share of `young`."});
};

struct AttachmentKeys : Section {
  AttachmentKeys()
      : Section(
            "Attachment",
            "Ties places of a deformable, given by `vertices`, `points` or `box`, to where they "
            "start on something else.") {}

  TextKey deformable = add(
      {.name = "deformable", .required = true, .doc = "A cloth, a soft body, a rod or particles."});
  TextKey to = add(
      {.name = "to",
       .fallback = "world",
       .doc = "`world`, a body, or a cloth, soft body or rod, at whose nearest point they end."});
  IntegersKey vertices = add({.name = "vertices", .limits = {0, 1e9}, .doc = "By number."});
  TableKey points =
      add({.name = "points",
           .unit = "m",
           .limits = shape_coordinates,
           .count = 3,
           .doc = "In its own frame. Each is a place in the nearest segment, triangle or "
                  "tetrahedron."});
  SectionKey box = add({.name = "box",
                        .fixed = true,
                        .section = section_of<RegionKeys>,
                        .doc = "In its own frame."});
  FlagKey clamp = add({.name = "clamp",
                       .fallback = "false",
                       .doc = "Whether a rod's vertices also turn with the body or the world."});
  FlagKey collide =
      add({.name = "collide", .fallback = "false", .doc = "Whether the two still collide."});
};

}  // namespace kiln::deformable

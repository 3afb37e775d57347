#pragma once

#include "core/scalar.h"
#include "simulate/scene/material_keys.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/schema/repeat_keys.h"

namespace kiln::character {

struct CharacterKeys : Section {
  CharacterKeys()
      : Section("Character",
                "An upright kinematic body that walks, slides along walls and climbs steps.") {}

  static constexpr KeyLimits sizes{1e-3, 1e3};
  static constexpr KeyLimits distances{0, 1e3};

  NumberKey radius = add({.name = "radius",
                          .unit = "m",
                          .fallback = "0.3",
                          .limits = sizes,
                          .doc = "Of the capsule, or half the width of the box."});
  NumberKey height = add({.name = "height",
                          .unit = "m",
                          .fallback = "1.8",
                          .limits = sizes,
                          .doc = "A capsule's caps are included."});
  OptionKey shape = add(
      {.name = "shape", .fallback = "capsule", .words = "capsule box", .doc = "What collides."});
  VectorKey position =
      add({.name = "position", .unit = "m", .fallback = "[0, 0, 0]", .doc = "Of its centre."});
  NumberKey heading = add({.name = "heading",
                           .unit = "rad",
                           .fallback = "0",
                           .limits = {-1e6, 1e6},
                           .doc = "Its turn about z, which it keeps."});
  VectorKey velocity =
      add({.name = "velocity",
           .unit = "m/s",
           .fallback = "[0, 0, 0]",
           .limits = {-1e3, 1e3},
           .doc = "At which it walks over its ground. z counts only without gravity. An input."});
  TableKey waypoints = add({.name = "waypoints",
                            .unit = "m",
                            .limits = {-1e9, 1e9},
                            .doc = "Rows of x, y or of x, y, z that it walks to in straight lines. "
                                   "z counts only without gravity."});
  NumberKey speed = add({.name = "speed",
                         .unit = "m/s",
                         .fallback = "1.4",
                         .limits = distances,
                         .doc = "Towards a waypoint."});
  NumberKey waypoint_radius = add({.name = "waypoint_radius",
                                   .unit = "m",
                                   .fallback = "0.001",
                                   .limits = {1e-6, 1e3},
                                   .doc = "A waypoint is reached from this near."});
  FlagKey loop = add(
      {.name = "loop", .fallback = "false", .doc = "Whether the first waypoint follows the last."});
  NumberKey jump = add({.name = "jump",
                        .fallback = "0",
                        .limits = {0, 1},
                        .doc = "Above 0.5, it jumps whenever it is on the ground. An input."});
  NumberKey jump_speed = add({.name = "jump_speed",
                              .unit = "m/s",
                              .fallback = "4",
                              .limits = distances,
                              .doc = "Upwards, on leaving the ground."});
  NumberKey gravity_scale = add({.name = "gravity_scale",
                                 .fallback = "1",
                                 .limits = {-1e3, 1e3},
                                 .doc = "Multiplies gravity, of which only z acts on it."});
  NumberKey step_height = add({.name = "step_height",
                               .unit = "m",
                               .fallback = "0.3",
                               .limits = distances,
                               .doc = "The highest step that it walks up."});
  NumberKey max_slope = add({.name = "max_slope",
                             .unit = "rad",
                             .fallback = "45 deg",
                             .limits = {0, pi / 2},
                             .doc = "It cannot walk up steeper ground, and slides down it."});
  NumberKey snap_distance = add({.name = "snap_distance",
                                 .unit = "m",
                                 .fallback = "0.3",
                                 .limits = distances,
                                 .doc = "The deepest drop that it follows without falling."});
  NumberKey contact_offset = add({.name = "contact_offset",
                                  .unit = "m",
                                  .limits = {0, 1e3, true},
                                  .doc = "The gap that it keeps. The default is `radius` / 30."});
  NumberKey mass = add({.name = "mass",
                        .unit = "kg",
                        .fallback = "70",
                        .limits = {0, 1e12},
                        .doc = "Gives the weight that it puts on its ground."});
  NumberKey push_force = add({.name = "push_force",
                              .unit = "N",
                              .fallback = "1000",
                              .limits = {0, 1e12},
                              .doc = "The most with which it pushes a dynamic body."});
  SectionKey material = add({.name = "material",
                             .fallback = "{}",
                             .refers_to = "materials",
                             .section = section_of<MaterialKeys>,
                             .doc = "For the bodies that hit it."});
  IntegerKey group =
      add({.name = "group", .fallback = "1", .limits = {0, 0xffffffff}, .doc = "As of a body."});
  IntegerKey mask = add({.name = "mask",
                         .fallback = "0xffffffff",
                         .limits = {0, 0xffffffff},
                         .doc = "As of a body."});
  SectionKey repeat = add({.name = "repeat",
                           .fixed = true,
                           .section = section_of<RepeatKeys>,
                           .doc = "Makes a grid of such characters. Their waypoints move along."});
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey characters = section.add({.name = "characters",
                                     .section = section_of<CharacterKeys>,
                                     .doc = "Each is a body too, recorded after the others."});
};

}  // namespace kiln::character

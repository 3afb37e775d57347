#pragma once

#include "simulate/scene/scene_keys.h"
#include "simulate/systems/deformable/plan/keys.h"

namespace kiln::deformable {

struct EmitterKeys : Section {
  EmitterKeys()
      : Section("Emitter",
                "A disc in the xy plane of the particles' frame, which they leave along z.") {}

  NumberKey radius = add({.name = "radius",
                          .unit = "m",
                          .limits = shape_lengths,
                          .required = true,
                          .doc = "Of the jet."});
  NumberKey speed = add({.name = "speed",
                         .unit = "m/s",
                         .limits = {1e-6, 1e4},
                         .required = true,
                         .doc = "Of the jet."});
  NumberKey start = add(
      {.name = "start", .unit = "s", .fallback = "0", .limits = {0, 1e9}, .doc = "When it opens."});
  NumberKey duration = add({.name = "duration",
                            .unit = "s",
                            .limits = {0, 1e9},
                            .required = true,
                            .doc = "For how long. Each particle has its column from the start."});
  TextKey body = add({.name = "body",
                      .fixed = true,
                      .doc = "What carries it. The particles' pose and velocities are then in "
                             "that body's frame."});
};

struct SinkKeys : Section {
  SinkKeys() : Section("Sink", "It removes each particle whose centre ends a step inside it.") {}

  SectionKey shape = add({.name = "shape",
                          .required = true,
                          .section = section_of<ShapeKeys>,
                          .doc = "A plane, box, sphere, capsule, cylinder, cone or ellipsoid."});
  PoseKeys pose{*this, "In the frame of `body`, or else in the world."};
  TextKey body = add({.name = "body", .fixed = true, .doc = "What carries it."});
  IntegerKey mask = add({.name = "mask",
                         .fallback = "0xffffffff",
                         .limits = {0, 0xffffffff},
                         .doc = "It takes the particles whose `group` shares a bit with this."});
};

struct ParticleKeys : Section {
  ParticleKeys()
      : Section("Particles",
                "They fill a `shape` or an `asset`, or come from an `emitter`. Those that would "
                "start inside something else are left out.") {}

  OptionKey type =
      add({.name = "type",
           .fallback = "fluid",
           .words = "fluid granular",
           .doc = "The material's friction is the tangent of the angle at which grains "
                  "yield, and its density is their bulk's."});
  OptionKey method = add({.name = "method",
                          .fallback = "auto",
                          .words = "auto pbf",
                          .doc = "`auto` solves a fluid's pressure on a grid. `pbf` is "
                                 "position-based, as grains always are."});
  SectionKey shape = add({.name = "shape",
                          .fixed = true,
                          .excludes = "asset",
                          .section = section_of<ShapeKeys>,
                          .doc = "Any but a plane or a heightfield."});
  SectionKey emitter = add({.name = "emitter",
                            .fixed = true,
                            .section = section_of<EmitterKeys>,
                            .doc = "In place of a shape or an asset."});
  NumberKey spacing =
      add({.name = "spacing",
           .unit = "m",
           .limits = {1e-6, 1e4},
           .required = true,
           .fixed = true,
           .doc = "Between particles at rest. A scene's may differ by a factor of 2."});
  TextKey asset = add(asset_declaration);
  MatterKeys matter{*this};
  NumberKey viscosity = add({.name = "viscosity",
                             .only = "fluid",
                             .unit = "Pa s",
                             .fallback = "0.001",
                             .limits = {0, 1e9},
                             .doc = "It also makes the fluid cling to walls."});
  NumberKey cohesion = add({.name = "cohesion",
                            .unit = "Pa",
                            .fallback = "0",
                            .limits = {0, 1e9},
                            .doc = "The tension that a fluid bears, or the shear that grains bear "
                                   "with no pressure."});
  NumberKey surface_tension = add({.name = "surface_tension",
                                   .only = "fluid",
                                   .unit = "N/m",
                                   .fallback = "0",
                                   .limits = {0, 1e6},
                                   .doc = "Against the air and other particles."});
  NumberKey max_speed = add({.name = "max_speed",
                             .unit = "m/s",
                             .limits = {1e-3, 1e4},
                             .doc = "The fastest flow to expect, which sets the sub-step of `pbf` "
                                    "and grains. If not given, that of a "
                                    "fall through its own height, but at least 3."});
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey cloths = section.add(
      {.name = "cloths", .section = section_of<ClothKeys>, .doc = "Sheets and shells."});
  NamedKey soft_bodies = section.add(
      {.name = "soft_bodies", .section = section_of<SoftBodyKeys>, .doc = "Elastic solids."});
  NamedKey particles = section.add(
      {.name = "particles", .section = section_of<ParticleKeys>, .doc = "Fluids and grains."});
  NamedKey rods = section.add(
      {.name = "rods", .section = section_of<RodKeys>, .doc = "Ropes, cables and hair."});
  NamedKey attachments =
      section.add({.name = "attachments",
                   .fixed = true,
                   .section = section_of<AttachmentKeys>,
                   .doc = "They tie deformables to the world, to bodies and to each other."});
  NamedKey sinks = section.add(
      {.name = "sinks", .section = section_of<SinkKeys>, .doc = "Regions that remove particles."});
};

}  // namespace kiln::deformable

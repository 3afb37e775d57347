// The top level of a scene.
#pragma once

#include "simulate/articulation/keys.h"
#include "simulate/character/keys.h"
#include "simulate/collide/query_keys.h"
#include "simulate/control/action_keys.h"
#include "simulate/control/sensor_keys.h"
#include "simulate/particles/keys.h"
#include "simulate/plugin/keys.h"
#include "simulate/rigid/body_keys.h"
#include "simulate/rigid/event_keys.h"
#include "simulate/rigid/joint_keys.h"
#include "simulate/rigid/solver_keys.h"
#include "simulate/scene/asset_keys.h"
#include "simulate/vehicle/keys.h"

namespace kiln {

inline constexpr int scene_version = 1;

struct RecordKeys : Section {
  RecordKeys() : Section("Record", "What the recording holds.") {}

  IntegerKey every = add({.name = "every",
                          .fallback = "1",
                          .limits = {0, 1e12},
                          .doc = "Steps between frames; 0 keeps the first and last frames only."});
  FlagKey contacts = add({.name = "contacts",
                          .fallback = "true",
                          .doc = "Whether to keep every contact that carried an impulse."});
  IntegerKey checkpoint_every =
      add({.name = "checkpoint_every",
           .fallback = "0",
           .limits = {0, 1e12},
           .doc = "Steps between checkpoints for `replay --from`; 0 stores none."});
  TextsKey bodies =
      add({.name = "bodies", .doc = "The bodies to keep, if not all. `*` is a wildcard."});
  TextsKey channels = add(
      {.name = "channels", .doc = "The channels to keep, if not all, such as `bodies/position`."});
  FlagKey compression = add({.name = "compression",
                             .fallback = "false",
                             .doc = "Shuffle and deflate, which every HDF5 reader has."});
};

struct ConditionKeys : Section {
  using Section::Section;
  ConditionKeys()
      : Section("Termination", "Ends an episode at the first step at which it holds.") {}

  TextKey value = add({.name = "value",
                       .required = true,
                       .doc = "What is tested, such as `bodies.ball.position.z`."});
  NumberKey above = add({.name = "above",
                         .unit = "m, rad, ...",
                         .fixed = true,
                         .doc = "It holds when the value is greater than this."});
  NumberKey below =
      add({.name = "below",
           .unit = "m, rad, ...",
           .fixed = true,
           .doc = "It holds when the value is less than this. With `above`, both must hold."});
};

struct ExpectationKeys : ConditionKeys {
  ExpectationKeys()
      : ConditionKeys("Expectation", "Fails the run, with exit 1, unless it holds.") {}

  OptionKey when = add({.name = "when",
                        .fallback = "end",
                        .words = "always end",
                        .doc = "At every step, or at the last of each episode."});
};

struct SceneKeys : Section {
  SceneKeys() : Section("Scene", "The top level. Only `steps` or `duration` is required.") {}

  IntegerKey version = add({.name = "version",
                            .fallback = "1",
                            .limits = {1, scene_version},
                            .doc = "Of the scene format."});
  SeedKey seed = add({.name = "seed", .fallback = "0", .doc = "Of every random draw."});
  IntegerKey episodes = add({.name = "episodes",
                             .fallback = "1",
                             .limits = {1, 2e9},
                             .doc = "How many runs, each with its own draws."});
  NumberKey dt = add({.name = "dt",
                      .unit = "s",
                      .fallback = "1/60",
                      .limits = {1e-9, 1e3},
                      .fixed = true,
                      .doc = "The time step."});
  IntegerKey steps = add({.name = "steps",
                          .limits = {0, 2e9},
                          .excludes = "duration",
                          .doc = "The most steps in an episode."});
  NumberKey duration = add({.name = "duration",
                            .unit = "s",
                            .limits = non_negative,
                            .fixed = true,
                            .excludes = "steps",
                            .doc = "The same as a time, rounded up to whole steps."});
  VectorKey gravity =
      add({.name = "gravity", .unit = "m/s^2", .fallback = "[0, 0, -9.81]", .doc = "Z is up."});
  SectionKey solver = add({.name = "solver",
                           .fallback = "{}",
                           .fixed = true,
                           .section = section_of<SolverKeys>,
                           .doc = "How contacts and joints are solved."});
  SectionKey record = add({.name = "record",
                           .fallback = "{}",
                           .fixed = true,
                           .section = section_of<RecordKeys>,
                           .doc = "What is recorded."});
  NamedKey assets = add({.name = "assets",
                         .fixed = true,
                         .section = section_of<AssetKeys>,
                         .doc = "Meshes for bodies to use."});
  NamedKey materials = add({.name = "materials",
                            .section = section_of<MaterialKeys>,
                            .doc = "Each is drawn once an episode, for all bodies that name it."});
  NamedKey bodies = add(
      {.name = "bodies", .section = section_of<BodyKeys>, .doc = "Recorded in the order written."});
  NamedKey robots = add({.name = "robots",
                         .section = section_of<RobotKeys>,
                         .doc = "Their links are bodies, named ROBOT/LINK."});
  NamedKey joints = add({.name = "joints",
                         .section = section_of<JointKeys>,
                         .doc = "Between two bodies, or a body and the world."});
  NamedKey characters = add({.name = "characters",
                             .section = section_of<CharacterKeys>,
                             .doc = "Each is a body too, recorded after the others."});
  NamedKey vehicles = add({.name = "vehicles",
                           .section = section_of<VehicleKeys>,
                           .doc = "Each puts wheels, an engine and brakes on a body."});
  NamedKey cloths =
      add({.name = "cloths", .section = section_of<ClothKeys>, .doc = "Sheets and shells."});
  NamedKey soft_bodies =
      add({.name = "soft_bodies", .section = section_of<SoftBodyKeys>, .doc = "Elastic solids."});
  NamedKey particles =
      add({.name = "particles", .section = section_of<ParticleKeys>, .doc = "Fluids and grains."});
  NamedKey attachments =
      add({.name = "attachments",
           .fixed = true,
           .section = section_of<AttachmentKeys>,
           .doc = "They tie deformables to the world, to bodies and to each other."});
  NamedKey rules = add({.name = "rules",
                        .section = section_of<RuleKeys>,
                        .doc = "Each contact meets them in the order written."});
  NamedKey events = add({.name = "events",
                         .section = section_of<EventKeys>,
                         .doc = "Those of one step act in the order written."});
  SectionKey control = add({.name = "control",
                            .fixed = true,
                            .section = section_of<ControlKeys>,
                            .doc = "The rate of actions, and a controller's observations."});
  NamedKey actions = add({.name = "actions",
                          .fixed = true,
                          .section = section_of<ActionKeys>,
                          .doc = "Drive targets and forces that change as an episode runs."});
  NamedKey sensors = add({.name = "sensors",
                          .section = section_of<SensorKeys>,
                          .doc = "IMUs, contact and joint forces, and ray scans."});
  NamedKey queries = add(
      {.name = "queries", .section = section_of<QueryKeys>, .doc = "Rays, sweeps and overlaps."});
  NamedKey terminate = add({.name = "terminate",
                            .section = section_of<ConditionKeys>,
                            .doc = "Conditions that end an episode early."});
  NamedKey expect = add({.name = "expect",
                         .section = section_of<ExpectationKeys>,
                         .doc = "Assertions on every episode."});
  NamedKey plugins =
      add({.name = "plugins",
           .fixed = true,
           .section = section_of<PluginKeys>,
           .doc = "kiln fills it in, so that a recording names the plug-ins that it needs."});
};

}  // namespace kiln

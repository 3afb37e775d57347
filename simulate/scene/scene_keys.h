// The top level of a scene.
#pragma once

#include "simulate/scene/action_keys.h"
#include "simulate/scene/added_keys.h"
#include "simulate/scene/asset_keys.h"
#include "simulate/scene/body_keys.h"
#include "simulate/scene/plugin_keys.h"
#include "simulate/scene/solver_keys.h"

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
  SeedKey seed = add({.name = "seed", .fallback = "0", .doc = "The seed of all random values."});
  IntegerKey episodes = add({.name = "episodes",
                             .fallback = "1",
                             .limits = {1, 2e9},
                             .doc = "How many runs, each with its own samples."});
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
  NamedKey materials =
      add({.name = "materials",
           .section = section_of<MaterialKeys>,
           .doc = "Each is sampled once an episode, for all bodies that name it."});
  NamedKey bodies = add(
      {.name = "bodies", .section = section_of<BodyKeys>, .doc = "Recorded in the order written."});
  AddedKeys added{*this};
  SectionKey control = add({.name = "control",
                            .fixed = true,
                            .section = section_of<ControlKeys>,
                            .doc = "The rate of actions, and a controller's observations."});
  NamedKey actions = add({.name = "actions",
                          .fixed = true,
                          .section = section_of<ActionKeys>,
                          .doc = "Drive targets and forces that change as an episode runs."});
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

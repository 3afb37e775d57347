#pragma once

#include "simulate/scene/scene_keys.h"
#include "simulate/schema/key.h"

namespace kiln::event {

/// In the order of the words of EventKeys::type. Other systems and plug-ins add more.
enum class EventWord : std::uint8_t { force, impulse, set, drive, break_joint };

struct EventKeys : Section {
  EventKeys()
      : Section("Event", "Acts at the start of the first step that begins at or after its time.") {}

  OptionKey type =
      add({.name = "type",
           .words = "force impulse set drive break",
           .required = true,
           .extensible = true,
           .doc = "`set` changes gravity or a body, `drive` changes a joint's targets, "
                  "and `break` breaks one. The damage types harm fractured bodies."});
  NumberKey time = add({.name = "time",
                        .unit = "s",
                        .fallback = "0",
                        .limits = non_negative,
                        .doc = "From the start of the episode."});
  NumberKey duration =
      add({.name = "duration",
           .only = "force",
           .unit = "s",
           .limits = positive,
           .doc = "At least one step. If not given, it acts until the episode ends."});
  TextKey body = add({.name = "body",
                      .only = "force impulse set",
                      .doc = "The name of a repeated or fractured body stands for each copy or "
                             "chunk. It may be a cloth, a soft body or a rod. "
                             "Damage without one harms every fractured body."});
  TextKey joint = add({.name = "joint",
                       .only = "drive break",
                       .required = true,
                       .doc = "The name of a repeated joint stands for each copy. A robot's is "
                              "ROBOT/JOINT, in which `*` is a wildcard."});
  VectorKey force =
      add({.name = "force", .only = "force", .unit = "N", .doc = "In the world frame."});
  VectorKey torque =
      add({.name = "torque", .only = "force", .unit = "N m", .doc = "In the world frame."});
  VectorKey impulse =
      add({.name = "impulse", .only = "impulse", .unit = "N s", .doc = "In the world frame."});
  VectorKey angular_impulse = add({.name = "angular_impulse",
                                   .only = "impulse",
                                   .unit = "N m s",
                                   .doc = "In the world frame."});
  VectorKey point =
      add({.name = "point",
           .only = "force impulse",
           .unit = "m",
           .doc = "Where it acts, in the body's frame, if not at the centre of mass."});
  VectorKey gravity =
      add({.name = "gravity", .only = "set", .unit = "m/s^2", .doc = "Of the whole episode."});
  VectorKey velocity =
      add({.name = "velocity", .only = "set", .unit = "m/s", .doc = "The body's."});
  VectorKey angular_velocity =
      add({.name = "angular_velocity", .only = "set", .unit = "rad/s", .doc = "The body's."});
  VectorKey surface_velocity =
      add({.name = "surface_velocity", .only = "set", .unit = "m/s", .doc = "The body's."});
  NumberKey linear_damping = add({.name = "linear_damping",
                                  .only = "set",
                                  .unit = "1/s",
                                  .limits = non_negative,
                                  .doc = "The body's."});
  NumberKey angular_damping = add({.name = "angular_damping",
                                   .only = "set",
                                   .unit = "1/s",
                                   .limits = non_negative,
                                   .doc = "The body's."});
  NumberKey gravity_scale = add({.name = "gravity_scale", .only = "set", .doc = "The body's."});
  OptionKey axis = add({.name = "axis",
                        .only = "drive",
                        .words = "x y z twist swing_y swing_z",
                        .doc = "Which drive of a `d6` joint."});
  NumberKey target =
      add({.name = "target", .only = "drive", .unit = "m or rad", .doc = "The drive's."});
  NumberKey target_velocity = add(
      {.name = "target_velocity", .only = "drive", .unit = "m/s or rad/s", .doc = "The drive's."});
  AddedKeys added{*this};
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey events = section.add({.name = "events",
                                 .section = section_of<EventKeys>,
                                 .doc = "Those of one step act in the order written."});
};

}  // namespace kiln::event

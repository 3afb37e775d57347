#pragma once

#include "simulate/scene/scene_keys.h"
#include "simulate/schema/repeat_keys.h"

namespace kiln::joints {

// Both enums are in the order of their keys' words.
enum class JointWord : std::uint8_t { fixed, ball, hinge, slider, distance, d6, added };
enum class AxisMotion : std::uint8_t { locked, limited, free };

struct SpringKeys : Section {
  SpringKeys()
      : Section("Spring",
                "Makes limits soft: it acts only on what lies beyond them. On an angle, "
                "read N m for N and rad for m.") {}

  NumberKey stiffness = add({.name = "stiffness",
                             .unit = "N/m",
                             .fallback = "0",
                             .limits = non_negative,
                             .doc = "Force for each metre beyond."});
  NumberKey damping = add({.name = "damping",
                           .unit = "N s/m",
                           .fallback = "0",
                           .limits = non_negative,
                           .doc = "Force against the speed."});
};

struct DriveKeys : Section {
  DriveKeys()
      : Section("Drive",
                "force = stiffness (target - x) + damping (target_velocity - v). On an "
                "angle, read N m for N and rad for m.") {}

  NumberKey stiffness = add({.name = "stiffness",
                             .unit = "N/m",
                             .fallback = "0",
                             .limits = non_negative,
                             .doc = "Leave it 0 for a velocity motor."});
  NumberKey damping = add({.name = "damping",
                           .unit = "N s/m",
                           .fallback = "0",
                           .limits = non_negative,
                           .doc = "The gain on velocity."});
  NumberKey target = add({.name = "target",
                          .unit = "m or rad",
                          .fallback = "0",
                          .doc = "Counted from step 0, except that a distance counts from zero."});
  NumberKey target_velocity = add({.name = "target_velocity",
                                   .unit = "m/s or rad/s",
                                   .fallback = "0",
                                   .doc = "Of the second body relative to the first."});
  NumberKey max_force = add({.name = "max_force",
                             .unit = "N",
                             .limits = non_negative,
                             .doc = "The most that it exerts, whatever the step."});
  FlagKey acceleration = add({.name = "acceleration",
                              .fallback = "false",
                              .doc = "The gains give an acceleration, whatever the masses."});
};

/// The keys of one coordinate, for a section to include.
struct CoordinateKeys {
  CoordinateKeys(Section& section, std::string_view with_limits, std::string_view with_drive)
      : limits(section.add({.name = "limits",
                            .only = with_limits,
                            .unit = "m or rad",
                            .doc = "[low, high], counted from step 0."})),
        spring(section.add(
            {.name = "spring",
             .only = with_drive,
             .section = section_of<SpringKeys>,
             .doc = "Softens the limits or the length. With no limits it pulls towards 0."})),
        drive(section.add({.name = "drive",
                           .only = with_drive,
                           .section = section_of<DriveKeys>,
                           .doc = "A motor."})) {}

  PairKey limits;
  SectionKey spring;
  SectionKey drive;
};

struct AxisKeys : Section {
  AxisKeys()
      : Section("Axis", "One coordinate of a `d6` joint. One that is not given is locked.") {}

  OptionKey motion = add({.name = "motion",
                          .words = "locked limited free",
                          .doc = "If not given, it is limited with `limits`, and otherwise free."});
  CoordinateKeys coordinate{*this, "limited", ""};
};

struct JointKeys : Section {
  JointKeys()
      : Section("Joint",
                "Anchors and axes are as at step 0. The joint's frame has `axis` as its x, "
                "and `normal` as its y.") {}

  OptionKey type = add({.name = "type",
                        .words = "fixed ball hinge slider distance d6",
                        .required = true,
                        .extensible = true,
                        .doc = "Which joint."});
  TextsKey bodies =
      add({.name = "bodies",
           .count = 2,
           .required = true,
           .doc = "Two names, such as `crate/3` or the chunk `wall/1`. One may be `world`."});
  VectorKey anchor = add({.name = "anchor",
                          .unit = "m",
                          .doc = "Where the joint is. If not given, at the second body's origin; a "
                                 "`distance` or plug-in joint's is at the first's."});
  VectorKey second_anchor =
      add({.name = "second_anchor",
           .unit = "m",
           .doc = "The point on the second body, if it is not `anchor`. A "
                  "`distance` or plug-in joint's is otherwise that body's origin."});
  VectorKey axis =
      add({.name = "axis",
           .only = "fixed ball hinge slider d6",
           .fallback = "[1, 0, 0]",
           .doc = "What a hinge turns about, a slider runs along, or a ball twists about."});
  VectorKey normal =
      add({.name = "normal",
           .only = "d6",
           .doc = "If not given, where y lands when x is turned onto `axis` the short way."});
  OptionKey frame =
      add({.name = "frame",
           .fallback = "world",
           .words = "world first second",
           .doc = "The frame of the anchors and axes. A body's follows its random pose."});
  NumberKey length =
      add({.name = "length",
           .only = "distance",
           .unit = "m",
           .limits = non_negative,
           .doc = "If none of `length`, `min` and `max` is given, the distance at step 0."});
  NumberKey min = add({.name = "min",
                       .only = "distance",
                       .unit = "m",
                       .limits = non_negative,
                       .excludes = "length",
                       .doc = "The least distance."});
  NumberKey max = add({.name = "max",
                       .only = "distance",
                       .unit = "m",
                       .limits = non_negative,
                       .excludes = "length",
                       .doc = "The greatest distance. Alone, it makes a rope."});
  NumberKey tolerance = add({.name = "tolerance",
                             .only = "distance",
                             .unit = "m",
                             .fallback = "0",
                             .limits = non_negative,
                             .doc = "A dead zone beyond each limit, in which nothing acts."});
  CoordinateKeys coordinate{*this, "hinge slider", "hinge slider distance"};
  NumberKey swing_limit =
      add({.name = "swing_limit",
           .only = "ball d6",
           .unit = "rad",
           .limits = {0, 3.1416},
           .doc = "The half angle of the cone that the axis stays in. It frees a "
                  "`d6` joint's swing."});
  PairKey twist_limits = add({.name = "twist_limits",
                              .only = "ball",
                              .unit = "rad",
                              .limits = {-3.1416, 3.1416},
                              .doc = "[low, high] about the axis."});
  SectionKey x = add_axis("x", "Along `axis`.");
  SectionKey y = add_axis("y", "Along `normal`.");
  SectionKey z = add_axis("z", "Along the third direction.");
  SectionKey twist = add_axis("twist", "About `axis`.");
  SectionKey swing_y = add_axis("swing_y", "About `normal`.");
  SectionKey swing_z = add_axis("swing_z", "About the third direction.");
  NumberKey break_force = add({.name = "break_force",
                               .unit = "N",
                               .limits = positive,
                               .doc = "It breaks for good once it carries more."});
  NumberKey break_torque = add({.name = "break_torque",
                                .unit = "N m",
                                .limits = positive,
                                .doc = "The joint breaks above this torque."});
  FlagKey collide = add({.name = "collide",
                         .fallback = "false",
                         .doc = "Whether the two bodies still collide with each other."});
  SectionKey repeat =
      add({.name = "repeat",
           .fixed = true,
           .section = section_of<RepeatKeys>,
           .doc = "Makes a grid of such joints. Each copy moves its anchors by `step`, "
                  "and each repeated body to the next copy along that axis of its own grid."});

 private:
  NewKey add_axis(std::string_view name, std::string_view axis_doc) {
    return add({.name = name, .only = "d6", .section = section_of<AxisKeys>, .doc = axis_doc});
  }
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey joints = section.add({.name = "joints",
                                 .section = section_of<JointKeys>,
                                 .doc = "Between two bodies, or a body and the world."});
};

}  // namespace kiln::joints

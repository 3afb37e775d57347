#pragma once

#include "simulate/scene/material_keys.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/schema/pose_keys.h"
#include "simulate/schema/repeat_keys.h"

namespace kiln::articulation {

// Keys of joints and links have no defaults here, since they come from the URDF or from an earlier
// entry that matches too.

struct RobotDriveKeys : Section {
  RobotDriveKeys()
      : Section("Robot drive",
                "force = stiffness (target - x) + damping (target_velocity - v) + the joint's "
                "effort, within max_force. On an angle, read N m for N and rad for m.") {}

  NumberKey stiffness = add({.name = "stiffness",
                             .unit = "N/m",
                             .limits = {0, 1e15},
                             .doc = "Leave it out for a velocity drive."});
  NumberKey damping = add(
      {.name = "damping", .unit = "N s/m", .limits = {0, 1e15}, .doc = "The gain on velocity."});
  NumberKey target = add({.name = "target",
                          .unit = "m or rad",
                          .doc = "A position of the joint. If not given, that of step 0."});
  NumberKey target_velocity =
      add({.name = "target_velocity", .unit = "m/s or rad/s", .doc = "0 if not given."});
  NumberKey max_force = add({.name = "max_force",
                             .unit = "N",
                             .limits = non_negative,
                             .doc = "In place of the `effort` of the URDF's `<limit>`."});
};

struct RobotJointKeys : Section {
  RobotJointKeys()
      : Section("Robot joint",
                "Changes the joints of that name, in which `*` is a wildcard. Where several "
                "entries give a key, the last holds. On an angle, read N m for N and rad for m.") {}

  NumberKey position = add({.name = "position",
                            .unit = "m or rad",
                            .limits = {-1e9, 1e9},
                            .doc = "At step 0. If not given, 0, or the limit nearest to it."});
  NumberKey velocity = add({.name = "velocity", .unit = "m/s or rad/s", .doc = "At step 0."});
  SectionKey drive =
      add({.name = "drive", .section = section_of<RobotDriveKeys>, .doc = "A motor."});
  NumberKey effort = add({.name = "effort", .unit = "N", .doc = "A force that the motor adds."});
  PairKey limits =
      add({.name = "limits", .unit = "m or rad", .doc = "[low, high], in place of the URDF's."});
  NumberKey damping = add({.name = "damping",
                           .unit = "N s/m",
                           .limits = {0, 1e15},
                           .doc = "Viscous friction, in place of the URDF's."});
  NumberKey friction = add({.name = "friction",
                            .unit = "N",
                            .limits = {0, 1e15},
                            .doc = "Dry friction, in place of the URDF's."});
  NumberKey max_velocity =
      add({.name = "max_velocity",
           .unit = "rad/s or m/s",
           .limits = positive,
           .doc = "The drive brakes above this speed. The default is the URDF's `velocity`."});
  NumberKey armature = add({.name = "armature",
                            .unit = "kg or kg m^2",
                            .limits = {0, 1e15},
                            .doc = "The inertia of a geared rotor, as the joint feels it."});
};

struct RobotLinkKeys : Section {
  RobotLinkKeys()
      : Section("Robot link", "Changes the links of that name. Entries match as for joints.") {}

  SectionKey material = add({.name = "material",
                             .refers_to = "materials",
                             .section = section_of<MaterialKeys>,
                             .doc = "In place of the robot's."});
  NumberKey mass = add({.name = "mass",
                        .unit = "kg",
                        .limits = {1e-12, 1e15},
                        .doc = "In place of the URDF's. Inertia scales with it."});
  NumberKey mass_scale =
      add({.name = "mass_scale", .limits = {1e-6, 1e6}, .doc = "Multiplies mass and inertia."});
  VectorKey center_of_mass = add({.name = "center_of_mass",
                                  .unit = "m",
                                  .doc = "In the link's frame, in place of the URDF's."});
  IntegerKey group =
      add({.name = "group", .limits = {0, 0xffffffff}, .doc = "As a body's. 1 if not given."});
  IntegerKey mask =
      add({.name = "mask", .limits = {0, 0xffffffff}, .doc = "As a body's. All if not given."});
};

struct RobotKeys : Section {
  RobotKeys() : Section("Robot", "An articulation. It needs `urdf` or `xml`.") {}

  TextKey urdf = add({.name = "urdf", .doc = "A file, relative to the scene file."});
  TextsKey packages = add(
      {.name = "packages",
       .doc = "Folders that hold the packages of `package://` paths, if none is above the URDF."});
  FlagKey fixed = add({.name = "fixed",
                       .fallback = "false",
                       .doc = "Holds the root link still. One that is called `world` always is."});
  PoseKeys pose{*this, "Of the root link's frame."};
  VectorKey velocity = add({.name = "velocity",
                            .unit = "m/s",
                            .fallback = "[0, 0, 0]",
                            .doc = "Of the root link's centre of mass."});
  VectorKey angular_velocity = add({.name = "angular_velocity",
                                    .unit = "rad/s",
                                    .fallback = "[0, 0, 0]",
                                    .doc = "Of the root link, in the world frame."});
  SectionKey material = add({.name = "material",
                             .fallback = "{}",
                             .refers_to = "materials",
                             .section = section_of<MaterialKeys>,
                             .doc = "Its density gives the mass of a link with no `<inertial>`, "
                                    "unless that is welded to a link with a mass."});
  NumberKey gravity_scale = add({.name = "gravity_scale",
                                 .fallback = "1",
                                 .doc = "0 stands for a controller that cancels gravity."});
  FlagKey self_collision = add({.name = "self_collision",
                                .fallback = "true",
                                .doc = "Whether links collide that are not neighbours, and do not "
                                       "overlap with every joint at 0."});
  FlagKey mimic = add({.name = "mimic",
                       .fallback = "true",
                       .doc = "Whether `<mimic>` tags hold. Otherwise those joints are free."});
  FlagKey repair_inertia =
      add({.name = "repair_inertia",
           .fallback = "false",
           .doc = "Replaces an impossible or zero inertia with that of the link's shapes, at its "
                  "mass. Otherwise the nearest possible one is used."});
  IntegerKey hulls = add({.name = "hulls",
                          .limits = {1, 1000},
                          .doc = "The most convex hulls for each collision mesh. If not given, 1, "
                                 "or one for each part of a mesh that is made of convex parts."});
  NamedKey joints = add({.name = "joints",
                         .any_names = true,
                         .section = section_of<RobotJointKeys>,
                         .doc = "First state, drives, and changes to the URDF's joints."});
  NamedKey links = add({.name = "links",
                        .any_names = true,
                        .section = section_of<RobotLinkKeys>,
                        .doc = "Changes to the URDF's links."});
  TextsKey record = add({.name = "record",
                         .words = "mass_matrix jacobian gravity_torque",
                         .doc = "What to record besides position, velocity and effort."});
  SectionKey repeat = add({.name = "repeat",
                           .fixed = true,
                           .section = section_of<RepeatKeys>,
                           .doc = "Makes a grid of such robots in each episode."});
  TextKey xml =
      add({.name = "xml", .doc = "The text of the URDF. kiln writes it into a recording's scene."});
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey robots = section.add({.name = "robots",
                                 .section = section_of<RobotKeys>,
                                 .doc = "Their links are bodies, named ROBOT/LINK."});
};

}  // namespace kiln::articulation

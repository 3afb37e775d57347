#pragma once

#include "simulate/scene/added_keys.h"
#include "simulate/scene/material_keys.h"
#include "simulate/scene/shape_keys.h"
#include "simulate/schema/pose_keys.h"
#include "simulate/schema/repeat_keys.h"

namespace kiln {

/// In the order of the words of BodyKeys::type.
enum class BodyWord : std::uint8_t { dynamic, fixed, kinematic };

struct KeyframeKeys : Section {
  KeyframeKeys()
      : Section(
            "Keyframe",
            "A pose that a kinematic body passes through, at a steady rate from the one before. "
            "What is not given stays as it was. The body rests after the last.") {}

  NumberKey time = add({.name = "time",
                        .unit = "s",
                        .limits = non_negative,
                        .required = true,
                        .doc = "Later than the keyframe before."});
  PoseKeys pose{*this, "In the world frame.", false};
};

struct BodyKeys : Section {
  BodyKeys() : Section("Body", "A rigid body. It needs a `shape` or an `asset`.") {}

  OptionKey type =
      add({.name = "type",
           .fallback = "dynamic",
           .words = "dynamic static kinematic",
           .doc = "A kinematic body follows its keyframes, or else keeps its velocity."});
  SectionKey shape = add({.name = "shape",
                          .excludes = "asset",
                          .section = section_of<ShapeKeys>,
                          .doc = "What collides, and gives the mass."});
  TextKey asset = add({.name = "asset",
                       .refers_to = "assets",
                       .excludes = "shape",
                       .doc = "A dynamic body collides by the asset's hulls, and breaks if it is "
                              "fractured. Any other collides by its triangles."});
  VectorKey scale =
      add({.name = "scale",
           .fallback = "1",
           .limits = {-1e6, 1e6},
           .one_for_all = true,
           .doc = "Of the shape or asset, along the body's axes. A negative one mirrors."});
  SectionKey material = add({.name = "material",
                             .fallback = "{}",
                             .refers_to = "materials",
                             .section = section_of<MaterialKeys>,
                             .doc = "A name, or the keys in place."});
  PoseKeys pose{*this, "Of the body's own frame."};
  VectorKey velocity = add({.name = "velocity",
                            .unit = "m/s",
                            .fallback = "[0, 0, 0]",
                            .doc = "Of the centre of mass."});
  VectorKey angular_velocity = add({.name = "angular_velocity",
                                    .unit = "rad/s",
                                    .fallback = "[0, 0, 0]",
                                    .doc = "In the world frame."});
  NumberKey mass = add({.name = "mass",
                        .unit = "kg",
                        .limits = positive,
                        .doc = "In place of what the density gives. Inertia scales with it."});
  VectorKey center_of_mass = add({.name = "center_of_mass",
                                  .unit = "m",
                                  .doc = "In the body's frame, in place of the shape's."});
  VectorKey inertia =
      add({.name = "inertia",
           .unit = "kg m^2",
           .limits = positive,
           .one_for_all = true,
           .doc = "The tensor's xx, yy and zz about the centre of mass, in place of the shape's."});
  VectorKey inertia_products = add({.name = "inertia_products",
                                    .unit = "kg m^2",
                                    .doc = "The tensor's xy, xz and yz, to go with `inertia`."});
  NumberKey linear_damping = add({.name = "linear_damping",
                                  .unit = "1/s",
                                  .fallback = "0",
                                  .limits = non_negative,
                                  .doc = "The rate at which velocity decays."});
  NumberKey angular_damping = add({.name = "angular_damping",
                                   .unit = "1/s",
                                   .fallback = "0",
                                   .limits = non_negative,
                                   .doc = "The rate at which spin decays."});
  NumberKey gravity_scale =
      add({.name = "gravity_scale", .fallback = "1", .doc = "Multiplies gravity for this body."});
  TextsKey lock = add({.name = "lock",
                       .words = "x y z rx ry rz",
                       .doc = "World axes that it cannot move along, or turn about."});
  FlagKey gyroscopic =
      add({.name = "gyroscopic", .fallback = "true", .doc = "Whether gyroscopic torque acts."});
  FlagKey bullet =
      add({.name = "bullet",
           .fallback = "false",
           .doc = "Keeps it from tunnelling through dynamic bodies, as well as static ones."});
  VectorKey surface_velocity = add({.name = "surface_velocity",
                                    .unit = "m/s",
                                    .fallback = "[0, 0, 0]",
                                    .doc = "Makes its surface a conveyor. In the body's frame."});
  IntegerKey group = add(
      {.name = "group",
       .fallback = "1",
       .limits = {0, 0xffffffff},
       .doc = "Bits. Two bodies meet when the group of each shares a bit with the other's mask."});
  IntegerKey mask = add({.name = "mask",
                         .fallback = "0xffffffff",
                         .limits = {0, 0xffffffff},
                         .doc = "The bits of the groups that it meets."});
  FlagKey trigger = add({.name = "trigger",
                         .fallback = "false",
                         .doc = "Pushes nothing, and records what enters and leaves it."});
  ListKey keyframes = add({.name = "keyframes",
                           .only = "kinematic",
                           .section = section_of<KeyframeKeys>,
                           .doc = "The body's own pose is that at time 0."});
  AddedKeys added{*this};
  SectionKey repeat = add({.name = "repeat",
                           .fixed = true,
                           .section = section_of<RepeatKeys>,
                           .doc = "Makes a grid of such bodies."});
  SectionKey scatter = add({.name = "scatter",
                            .fixed = true,
                            .excludes = "repeat",
                            .section = section_of<ScatterKeys>,
                            .doc = "Places such bodies at random, in place of `position`."});
};

}  // namespace kiln

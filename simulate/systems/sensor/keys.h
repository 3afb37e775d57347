#pragma once

#include "simulate/scene/scene_keys.h"
#include "simulate/schema/pose_keys.h"

namespace kiln::sensor {

struct SensorKeys : Section {
  SensorKeys() : Section("Sensor", "It changes no motion, and is recorded under `/sensors`.") {}

  OptionKey type = add({.name = "type",
                        .words = "imu contact joint rays trigger",
                        .required = true,
                        .doc = "Which sensor."});
  TextKey body =
      add({.name = "body",
           .only = "imu contact rays trigger",
           .doc = "What carries it. Rays need none. For `contact` and `trigger`, a repeated or "
                  "fractured body stands for all its parts."});
  TextKey against = add({.name = "against",
                         .only = "contact trigger",
                         .doc = "Feel only this body or deformable, or its parts."});
  TextKey joint =
      add({.name = "joint",
           .only = "joint",
           .required = true,
           .doc = "Whose load it reads. ROBOT/JOINT gives its position, velocity and effort too."});
  PoseKeys pose{*this, "In the body's frame, as is the orientation."};
  OptionKey frame = add({.name = "frame",
                         .only = "contact joint",
                         .fallback = "world",
                         .words = "world sensor",
                         .doc = "Of the vectors. A joint's sensor rides on its second body."});
  IntegersKey count = add({.name = "count",
                           .only = "rays",
                           .fallback = "1",
                           .limits = {1, 1e6},
                           .doc = "The rays in a row, or [in a row, rows]."});
  PairKey azimuth = add({.name = "azimuth",
                         .only = "rays",
                         .unit = "rad",
                         .limits = {-7, 7},
                         .doc = "[first, last] along a row, from x towards y. If neither this nor "
                                "`spread` is given, the full circle."});
  PairKey elevation = add({.name = "elevation",
                           .only = "rays",
                           .unit = "rad",
                           .fallback = "[0, 0]",
                           .limits = {-1.5708, 1.5708},
                           .doc = "[first, last] of the rows, towards z."});
  PairKey spread = add({.name = "spread",
                        .only = "rays",
                        .unit = "m",
                        .limits = {0, 1e9},
                        .doc = "The extent along y and z of a grid that the rays start from."});
  NumberKey range = add({.name = "range",
                         .only = "rays",
                         .unit = "m",
                         .fallback = "100",
                         .limits = {0, 1e9, true},
                         .doc = "What a ray that hits nothing reads."});
  IntegerKey mask = add({.name = "mask",
                         .only = "rays",
                         .fallback = "0xffffffff",
                         .limits = {0, 0xffffffff},
                         .doc = "The bits of the groups that the rays hit."});
  NumberKey noise = add({.name = "noise",
                         .unit = "m/s^2, N or m",
                         .fallback = "0",
                         .limits = non_negative,
                         .doc = "The deviation of normal noise on each number of each sample."});
  VectorKey bias = add({.name = "bias",
                        .unit = "m/s^2, N or m",
                        .fallback = "0",
                        .one_for_all = true,
                        .doc = "Added to each sample. A lone number takes its x."});
  NumberKey gyro_noise = add({.name = "gyro_noise",
                              .only = "imu",
                              .unit = "rad/s",
                              .fallback = "0",
                              .limits = non_negative,
                              .doc = "On the angular velocity."});
  VectorKey gyro_bias = add({.name = "gyro_bias",
                             .only = "imu",
                             .unit = "rad/s",
                             .fallback = "0",
                             .one_for_all = true,
                             .doc = "Added to the angular velocity."});
  NumberKey force_noise =
      add({.name = "force_noise",
           .only = "joint",
           .unit = "N",
           .limits = non_negative,
           .doc = "On the force. The default is `noise`, or 0 where that is a position's."});
  VectorKey force_bias =
      add({.name = "force_bias",
           .only = "joint",
           .unit = "N",
           .one_for_all = true,
           .doc = "Added to the force. The default is `bias`, or 0 where that is a position's."});
  NumberKey torque_noise = add({.name = "torque_noise",
                                .only = "joint",
                                .unit = "N m",
                                .fallback = "0",
                                .limits = non_negative,
                                .doc = "On the torque, and a robot's effort."});
  VectorKey torque_bias = add({.name = "torque_bias",
                               .only = "joint",
                               .unit = "N m",
                               .fallback = "0",
                               .one_for_all = true,
                               .doc = "Added to the torque, and a robot's effort."});
  NumberKey velocity_noise = add({.name = "velocity_noise",
                                  .only = "joint",
                                  .unit = "rad/s or m/s",
                                  .fallback = "0",
                                  .limits = non_negative,
                                  .doc = "On the velocity of a robot's joint."});
  NumberKey velocity_bias = add({.name = "velocity_bias",
                                 .only = "joint",
                                 .unit = "rad/s or m/s",
                                 .fallback = "0",
                                 .doc = "Added to the velocity of a robot's joint."});
  NumberKey latency = add({.name = "latency",
                           .unit = "s",
                           .fallback = "0",
                           .limits = non_negative,
                           .doc = "How old a sample is when it arrives, rounded up to steps."});
  IntegerKey every = add({.name = "every",
                          .fallback = "1",
                          .limits = {1, 2e9},
                          .doc = "Steps between samples. Each holds until the next arrives."});
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey sensors =
      section.add({.name = "sensors",
                   .section = section_of<SensorKeys>,
                   .doc = "IMUs, contact and joint forces, ray scans, and what is in a trigger."});
};

}  // namespace kiln::sensor

#pragma once

#include "simulate/schema/key.h"

namespace kiln {

struct ControlKeys : Section {
  ControlKeys() : Section("Control", "When actions are taken, and what a controller sees.") {}

  IntegerKey decimation = add({.name = "decimation",
                               .fallback = "1",
                               .limits = {1, 2e9},
                               .doc = "Steps for which each action is held."});
  TextsKey observe = add({.name = "observe",
                          .doc = "What `--controller` is sent, such as `bodies.ball.position`. "
                                 "If not given, all that the sensors read."});
};

struct ActionKeys : Section {
  ActionKeys() : Section("Action", "Writes numbers to inputs, such as a drive's target.") {}

  OptionKey type =
      add({.name = "type",
           .fallback = "controller",
           .words = "controller file keyframes uniform normal",
           .doc = "Where the numbers come from. The key of the same name implies it."});
  TextsKey input = add({.name = "input",
                        .required = true,
                        .doc = "One or more paths, such as `joints.motor.drive.target` or "
                               "`bodies.cart.force`. `*` is a wildcard."});
  PairKey limits = add({.name = "limits",
                        .unit = any_unit,
                        .fixed = true,
                        .doc = "[low, high], to which each number is clipped."});
  TextKey file = add({.name = "file",
                      .only = "file",
                      .required = true,
                      .implies_type = true,
                      .doc = "CSV, HDF5, .npy or a recording, with a row for each decision."});
  TextKey dataset = add({.name = "dataset",
                         .only = "file",
                         .doc = "Of an HDF5 file. If not given, `actions/NAME` or `NAME`."});
  TextsKey columns = add({.name = "columns",
                          .only = "file",
                          .doc = "Of a CSV file, by name. If not given, those named as the action "
                                 "or its inputs, or all."});
  TableKey keyframes =
      add({.name = "keyframes",
           .only = "keyframes",
           .unit = "s, then m, rad, N, ...",
           .required = true,
           .implies_type = true,
           .doc = "Rows of a time and then a number for each input, or one for all."});
  OptionKey interpolation = add({.name = "interpolation",
                                 .only = "keyframes",
                                 .fallback = "linear",
                                 .words = "linear hold",
                                 .doc = "Between one keyframe and the next."});
  PairKey uniform =
      add_distribution("uniform", "[low, high]. Each input is sampled at each decision.");
  PairKey normal =
      add_distribution("normal", "[mean, deviation]. Each input is sampled at each decision.");
  IntegerKey decimation = add({.name = "decimation",
                               .only = "keyframes uniform normal",
                               .limits = {1, 2e9},
                               .doc = "If it is not that of `control:`."});

 private:
  static constexpr std::string_view any_unit = "m, rad, N, ...";

  NewKey add_distribution(std::string_view name, std::string_view parameters) {
    return add({.name = name,
                .only = name,
                .unit = any_unit,
                .required = true,
                .fixed = true,
                .implies_type = true,
                .doc = parameters});
  }
};

}  // namespace kiln

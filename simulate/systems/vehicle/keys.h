#pragma once

#include "simulate/scene/material_keys.h"
#include "simulate/scene/scene_keys.h"

namespace kiln::vehicle {

// A stored scene does not spell these out, so a change would resize the wheels of old recordings.
inline constexpr double default_wheel_radius = 0.35;  // m
inline constexpr double default_wheel_width_in_radii = 0.6;

/// These keys have no defaults, so that a wheel can fall back on its vehicle's `wheel`.
struct WheelSetupKeys {
  explicit WheelSetupKeys(Section& owner) : section(owner) {}

  static constexpr KeyLimits sizes{1e-4, 1e3};
  static constexpr KeyLimits amounts{0, 1e15};

  Section& section;
  NumberKey radius =
      section.add({.name = "radius", .unit = "m", .limits = sizes, .doc = "The default is 0.35."});
  NumberKey width = section.add(
      {.name = "width", .unit = "m", .limits = sizes, .doc = "The default is 0.6 radii."});
  NumberKey inertia =
      section.add({.name = "inertia",
                   .unit = "kg m^2",
                   .limits = {1e-15, 1e15},
                   .doc = "About the axle. The default is a disc of 2% of the chassis's mass."});
  NumberKey travel = section.add({.name = "travel",
                                  .unit = "m",
                                  .limits = {0, 1e3},
                                  .doc = "How far it can rise. The default is the radius."});
  NumberKey stiffness = section.add(
      {.name = "stiffness",
       .unit = "N/m",
       .limits = amounts,
       .doc = "By default, an equal share of the weight takes up a third of the travel."});
  NumberKey damping = section.add({.name = "damping",
                                   .unit = "N s/m",
                                   .limits = amounts,
                                   .doc = "The default is half of critical damping."});
  NumberKey brake_torque =
      section.add({.name = "brake_torque",
                   .unit = "N m",
                   .limits = amounts,
                   .doc = "At full brake. The default is enough to lock the wheel: the radius "
                          "times three times its share of the weight."});
  NumberKey peak_slip =
      section.add({.name = "peak_slip",
                   .limits = {1e-4, 1},
                   .doc = "The slip ratio at which friction peaks. The default is 0.1."});
  NumberKey peak_slip_angle =
      section.add({.name = "peak_slip_angle",
                   .unit = "rad",
                   .limits = {1e-4, 1},
                   .doc = "The slip angle at which friction peaks. The default is 8 degrees."});
  SectionKey material =
      section.add({.name = "material",
                   .refers_to = "materials",
                   .section = section_of<MaterialKeys>,
                   .doc = "Of the tyre. Without one, the ground's friction counts alone."});
};

struct CommonWheelKeys : Section {
  CommonWheelKeys() : Section("Common wheel", "What all the wheels of a vehicle share.") {}

  WheelSetupKeys setup{*this};
};

struct WheelKeys : Section {
  WheelKeys() : Section("Wheel", "What it does not give comes from the vehicle's `wheel`.") {}

  VectorKey position = add({.name = "position",
                            .unit = "m",
                            .limits = {-1e4, 1e4},
                            .required = true,
                            .doc = "Of its centre with the spring relaxed, in the body's frame."});
  FlagKey steered = add({.name = "steered", .fallback = "false", .doc = "Whether it steers."});
  FlagKey driven =
      add({.name = "driven", .fallback = "true", .doc = "Whether the engine turns it."});
  WheelSetupKeys setup{*this};
};

struct EngineKeys : Section {
  EngineKeys() : Section("Engine", "It turns with the mean of the driven wheels.") {}

  TableKey curve = add({.name = "curve",
                        .unit = "rad/s, N m",
                        .fallback = "[[100, 200], [400, 300], [600, 250]]",
                        .limits = {0, 1e12},
                        .count = 2,
                        .doc = "Torque at full throttle by rising speed, from idle to the limit. "
                               "A speed may be written `3000 rpm`."});
  NumberKey torque_scale = add({.name = "torque_scale",
                                .fallback = "1",
                                .limits = {0, 1e6},
                                .doc = "Multiplies the curve."});
  NumberKey braking = add({.name = "braking",
                           .unit = "N m",
                           .fallback = "0",
                           .limits = {0, 1e12},
                           .doc = "Its drag with no throttle at the limit. It falls with speed."});
};

struct GearboxKeys : Section {
  GearboxKeys() : Section("Gearbox", "Automatic. A ratio is engine speed over wheel speed.") {}

  static constexpr KeyLimits gear_ratios{1e-4, 1e4};

  TableKey ratios = add({.name = "ratios",
                         .fallback = "[3.5, 2.1, 1.4, 1, 0.8]",
                         .limits = gear_ratios,
                         .count = 1,
                         .doc = "Of the forward gears, falling."});
  NumberKey reverse = add(
      {.name = "reverse", .fallback = "3.3", .limits = gear_ratios, .doc = "Of the reverse gear."});
  NumberKey final_drive = add({.name = "final_drive",
                               .fallback = "3.7",
                               .limits = gear_ratios,
                               .doc = "Multiplies every gear."});
  NumberKey shift_up = add({.name = "shift_up",
                            .fallback = "0.85",
                            .limits = {0, 1},
                            .doc = "The share of the engine's limit above which it shifts up."});
  NumberKey shift_down = add({.name = "shift_down",
                              .fallback = "0.4",
                              .limits = {0, 1},
                              .doc = "The share below which it shifts down."});
  NumberKey shift_time = add({.name = "shift_time",
                              .unit = "s",
                              .fallback = "0.25",
                              .limits = {0, 1e3},
                              .doc = "For which a shift passes no torque."});
};

/// In the order of the words of DifferentialKeys::type.
enum class DifferentialWord : std::uint8_t { open, limited_slip, locked };

struct DifferentialKeys : Section {
  DifferentialKeys() : Section("Differential", "Joins all the driven wheels.") {}

  OptionKey type = add({.name = "type",
                        .fallback = "open",
                        .words = "open limited_slip locked",
                        .doc = "Open gives them equal torque, and locked gives them equal spin."});
  NumberKey locking =
      add({.name = "locking",
           .only = "limited_slip",
           .fallback = "0.5",
           .limits = {0, 1},
           .doc = "The share of its drive torque that a faster wheel gives to the slower."});
  NumberKey preload = add({.name = "preload",
                           .only = "limited_slip",
                           .unit = "N m",
                           .fallback = "0",
                           .limits = {0, 1e12},
                           .doc = "What it gives besides."});
};

struct VehicleKeys : Section {
  VehicleKeys()
      : Section("Vehicle", "Wheels on a dynamic body, whose x is forward and whose z is up.") {}

  TextKey body = add({.name = "body",
                      .doc = "The chassis. The default is the body of the vehicle's own name. If "
                             "it has copies, each is a vehicle."});
  NamedKey wheels = add({.name = "wheels",
                         .required = true,
                         .section = section_of<WheelKeys>,
                         .doc = "Any number, each by its name."});
  SectionKey wheel = add({.name = "wheel",
                          .fallback = "{}",
                          .section = section_of<CommonWheelKeys>,
                          .doc = "What all the wheels share."});
  NumberKey throttle = add({.name = "throttle",
                            .fallback = "0",
                            .limits = {-1, 1},
                            .doc = "Below 0, it drives in reverse. An input."});
  NumberKey brake = add({.name = "brake",
                         .fallback = "0",
                         .limits = {0, 1},
                         .doc = "The share of each wheel's `brake_torque`. An input."});
  NumberKey steer = add({.name = "steer",
                         .unit = "rad",
                         .fallback = "0",
                         .limits = {-1.5, 1.5},
                         .doc = "The angle of a wheel on the centre line, to the left. An input."});
  NumberKey max_steer = add({.name = "max_steer",
                             .unit = "rad",
                             .fallback = "40 deg",
                             .limits = {0, 1.5},
                             .doc = "Limits `steer` on both sides."});
  NumberKey ackermann =
      add({.name = "ackermann",
           .fallback = "1",
           .limits = {0, 1},
           .doc = "At 1 all wheels circle one point. At 0 those of an axle stay parallel."});
  NumberKey drag = add({.name = "drag",
                        .unit = "kg/m",
                        .fallback = "0",
                        .limits = {0, 1e9},
                        .doc = "Air resistance over the square of the speed."});
  SectionKey engine = add({.name = "engine",
                           .fallback = "{}",
                           .section = section_of<EngineKeys>,
                           .doc = "Its torque curve."});
  SectionKey gearbox = add({.name = "gearbox",
                            .fallback = "{}",
                            .section = section_of<GearboxKeys>,
                            .doc = "Its ratios, and when it shifts."});
  SectionKey differential = add({.name = "differential",
                                 .fallback = "{}",
                                 .section = section_of<DifferentialKeys>,
                                 .doc = "How the driven wheels share the torque."});
};

/// The system's keys at the top level of a scene.
struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey vehicles = section.add({.name = "vehicles",
                                   .section = section_of<VehicleKeys>,
                                   .doc = "Each puts wheels, an engine and brakes on a body."});
};

}  // namespace kiln::vehicle

// Engine, automatic gearbox and differential. The engine turns with the mean of the driven wheels.
//
//   mean = sum s_i w_i,   c = sum s_i^2 / I_i
//   engine:         p' = clamp(p + (target - mean) / c, min_impulse, max_impulse)
//   differential:   drives w_i - mean to 0, with |p_i| <= h preload + locking s_i |p|
//
// Wheel i has spin w_i [rad/s], inertia I_i [kg m^2] and drive share s_i. p is an accumulated
// angular impulse [N m s], and h the sub-step [s].
#pragma once

#include "simulate/systems/vehicle/vehicle.h"

namespace kiln::vehicle {

KILN_INLINE float engine_limit(const EngineParams& engine) {
  return engine.speeds[engine.points - 1];
}

KILN_INLINE float engine_torque(const EngineParams& engine, float speed) {
  for (std::int32_t i = 1; i < engine.points; ++i) {
    if (speed > engine.speeds[i]) continue;
    const float share = (speed - engine.speeds[i - 1]) / (engine.speeds[i] - engine.speeds[i - 1]);
    return engine.torques[i - 1] + (engine.torques[i] - engine.torques[i - 1]) * share;
  }
  return engine.torques[engine.points - 1];
}

/// Engine speed over wheel speed. It is negative in reverse.
KILN_INLINE float gear_ratio(const Vehicle& v) {
  return v.state.gear < 0 ? -v.params.gearbox.reverse : v.params.gearbox.ratios[v.state.gear - 1];
}

/// The engine's speed [rad/s]. Below the curve's first speed, the clutch slips.
KILN_INLINE float engine_speed(const Vehicle& v) {
  float mean = 0;
  v.for_wheels([&](const Wheel& wheel) { mean += wheel.params.drive_share * wheel.state.spin; });
  return max(mean * gear_ratio(v), v.params.engine.speeds[0]);
}

/// The gear to go to next. It follows the road's speed, so that wheelspin does not shift it.
KILN_INLINE std::int32_t next_gear(const Vehicle& v, float throttle) {
  const GearboxParams& box = v.params.gearbox;
  const std::int32_t gear = v.state.gear;
  if (throttle < 0 || (throttle == 0 && gear < 0)) return -1;
  if (gear < 0) return 1;
  float road = 0;
  v.for_wheels([&](const Wheel& wheel) {
    road += wheel.params.drive_share * wheel.rows.speed / wheel.params.radius;
  });
  if (gear < box.gears && road * box.ratios[gear - 1] > box.shift_up) return gear + 1;
  const bool is_too_slow = gear > 1 && road * box.ratios[gear - 1] < box.shift_down;
  return is_too_slow && road * box.ratios[gear - 2] < 0.8F * box.shift_up ? gear - 1 : gear;
}

/// Shifts gear, and sets the engine's target and impulse bounds for this step.
KILN_INLINE void prepare_driveline(const Vehicle& v) {
  VehicleState& state = v.state;
  const EngineParams& engine = v.params.engine;
  const float throttle = v.input(v.params.throttle_input, -1, 1);
  const auto dt = static_cast<float>(v.w.settings.dt);
  state.shift_time_left = state.shift_time_left > 1.5F * dt ? state.shift_time_left - dt : 0;
  const std::int32_t gear = next_gear(v, throttle);
  if (state.shift_time_left == 0 && gear != state.gear) {
    state.shift_time_left = gear > 0 && state.gear > 0 ? v.params.gearbox.shift_time : 0;
    state.gear = gear;
  }

  const float ratio = gear_ratio(v);
  const float speed = engine_speed(v);
  const float leverage = state.shift_time_left > 0 ? 0 : ratio * v.w.settings.h;
  DriveRows& drive = v.drive;
  if (throttle == 0) {
    drive.target_spin = 0;
    drive.max_impulse = engine.braking * speed / engine_limit(engine) * abs(leverage);
    drive.min_impulse = -drive.max_impulse;
    return;
  }
  const float impulse = abs(throttle) * engine_torque(engine, speed) * leverage;
  drive.target_spin = engine_limit(engine) / ratio;
  drive.min_impulse = min(impulse, 0.0F);
  drive.max_impulse = max(impulse, 0.0F);
}

/// Warm starts the wheels' spins with the last sub-step's impulses.
KILN_INLINE void warm_start_spins(const Vehicle& v) {
  float shared = v.state.drive_impulse;
  v.for_wheels([&](const Wheel& wheel) { shared -= wheel.state.impulses.differential; });
  v.for_wheels([&](const Wheel& wheel) {
    const WheelImpulses& impulses = wheel.state.impulses;
    const float impulse = shared * wheel.params.drive_share + impulses.differential +
                          impulses.brake - wheel.params.radius * impulses.longitudinal;
    wheel.rows.spin = wheel.state.spin + impulse / wheel.params.inertia;
  });
}

/// The engine is a motor on the wheels' mean spin, which makes its limit implicit. The differential
/// is a clutch between each wheel and that mean.
KILN_INLINE void solve_driveline(const Vehicle& v) {
  float mean = 0;
  float compliance = 0;
  v.for_wheels([&](const Wheel& wheel) {
    const float share = wheel.params.drive_share;
    mean += share * wheel.rows.spin;
    compliance += share * share / wheel.params.inertia;
  });
  if (compliance == 0) return;
  const float drive = clamp(v.state.drive_impulse + (v.drive.target_spin - mean) / compliance,
                            v.drive.min_impulse, v.drive.max_impulse);
  // What all wheels share is gathered here, and reaches their spins at the end.
  float shared = drive - v.state.drive_impulse;
  v.state.drive_impulse = drive;
  mean += shared * compliance;

  v.for_wheels([&](const Wheel& wheel) {
    const float share = wheel.params.drive_share;
    const float most = v.params.preload * v.w.settings.h + v.params.locking * share * abs(drive);
    if (share == 0 || share == 1) return;
    const float inverse = 1 / wheel.params.inertia;
    const float lead = wheel.rows.spin + shared * share * inverse - mean;
    float& impulse = wheel.state.impulses.differential;
    const float next =
        clamp(impulse - lead / (inverse * (1 - 2 * share) + compliance), -most, most);
    const float change = next - impulse;
    impulse = next;
    wheel.rows.spin += change * inverse;
    shared -= change;
    mean += change * (share * inverse - compliance);
  });
  v.for_wheels([&](const Wheel& wheel) {
    wheel.rows.spin += shared * wheel.params.drive_share / wheel.params.inertia;
  });
}

}  // namespace kiln::vehicle

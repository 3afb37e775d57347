#pragma once

#include "simulate/engine/active_set.h"
#include "simulate/solvers/iterative/arrays.h"

namespace kiln::iterative {

using Executor = ExecutorOf<View>;

// Once all iterative islands have their results, the attempt is that of the fixed ones.

KILN_INLINE bool attempts_fixed(const Envs& w) {
  return w.counters[Counter::attempt] == no_attempt;
}

KILN_INLINE Schedule present_schedule(const Envs& w) {
  return attempts_fixed(w) ? Schedule{} : Schedule::from_code(w.counters[Counter::attempt]);
}

/// The time between two collisions [s].
KILN_INLINE float collision_interval(const Envs& w) {
  return static_cast<float>(w.settings.dt / present_schedule(w).collisions());
}

/// Whether a body moves in this step, whichever attempt it takes part in.
KILN_INLINE bool moves_in_step(const Bodies& w, std::int32_t slot) {
  return is_moving(w.bodies[slot]) && is_env_running(w, w.sizes.env_of(slot, w.sizes.bodies));
}

KILN_INLINE bool has_method(const Bodies& w, std::int32_t slot, IslandMethod method) {
  return w.bodies[slot].type == BodyType::dynamic && w.methods[slot].present == method &&
         moves_in_step(w, slot);
}

KILN_INLINE IslandControl& control_of(const View& w, std::int32_t slot) {
  return w.island_controls[w.island_roots[slot]];
}

/// Whether the body takes part in the present attempt, or did until its island failed.
KILN_INLINE bool is_attempted(const View& w, std::int32_t slot) {
  if (attempts_fixed(w)) return has_method(w, slot, IslandMethod::fixed);
  return has_method(w, slot, IslandMethod::iterative) &&
         control_of(w, slot).schedule == w.counters[Counter::attempt];
}

void plan_attempts(Executor& run, bool repeats);
void reset_controls(Executor& run);
void note_joint_gaps(Executor& run);
void judge_attempt(Executor& run);

void adopt_pairs(Executor& run);
/// `is_last` says that the bodies have reached the step's end.
void collide_trial_bodies(Executor& run, bool is_last);
void restore_collider_frames(Executor& run);

void add_up_impulses(Executor& run);
void publish_results(Executor& run);

}  // namespace kiln::iterative

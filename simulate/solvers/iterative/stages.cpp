// Takes the islands that are too large to solve directly through a step, by the passes of `tgs`.
//
// An attempt divides the step into equal parts. Each collides the pairs, and then takes some
// sub-steps. control_stages.cpp chooses both counts, and whether to try again. Fixed islands take
// one attempt with one collision, which nothing judges.
#include "simulate/solvers/iterative/stages.h"
#include "simulate/engine/energy.h"
#include "simulate/engine/keyframed_path.h"
#include "simulate/engine/tolerances.h"
#include "simulate/solvers/iterative/errors.h"

namespace kiln::iterative {

namespace {

KILN_INLINE BodyScale scale_of(const View& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  if (body.type == BodyType::absent) return {};
  const std::int32_t env = w.sizes.env_of(slot, w.sizes.bodies);
  const auto collisions = static_cast<float>(present_schedule(w).collisions());
  const Range own = w.body_params[slot].colliders;
  bool may_bounce = false;
  for (std::int32_t i = own.first; i < own.end() && !may_bounce && !attempts_fixed(w); ++i)
    may_bounce = w.colliders[env * w.sizes.colliders + i].restitution > 0;
  return {.thickness = body.thickness,
          .radius = body.radius,
          .gravity_drop = gravity_drop(w, w.envs[env]) / (collisions * collisions),
          .forgiven = w.iterative_memory[slot].initial_penetration,
          .is_mover = is_mover(w, slot - env * w.sizes.bodies),
          .was_placed = was_placed(w, env, end_of(w, slot)),
          .may_bounce = may_bounce};
}

/// Gives a body that passes a keyframe its mean velocity until the next collision.
KILN_INLINE void follow_keyframes(const View& w, std::int32_t slot, std::int32_t collision) {
  Body& trial = w.trial_bodies[slot];
  const std::int32_t collisions = present_schedule(w).collisions();
  if (trial.passes_keyframe == 0 || attempts_fixed(w) || collision == collisions) return;
  const KeyframedPath path(w, slot);
  const double from = w.settings.dt * collision / collisions;
  const double to = w.settings.dt * (collision + 1) / collisions;
  const KeyframedPath::Rates rates = path.rates(from, to);
  trial.motion.velocity = to_float(rates.velocity);
  trial.motion.angular_velocity = to_float(rates.spin);
  w.body_scales[slot].departure =
      static_cast<float>(path.departure(from, to, rates, min(trial.radius, 10.0F)));
}

KILN_HOST_DEVICE void begin_trial_body(const View& w, std::int32_t item, float stored_scale) {
  if (item == 0) w.attempt_counters[AttemptCounter::collisions] = 0;
  const std::int32_t slot = active_slot(w, item);
  const Body& body = w.bodies[slot];
  Body& trial = w.trial_bodies[slot];
  const bool is_dynamic = body.type == BodyType::dynamic;
  const bool takes_part = is_dynamic && is_attempted(w, slot);
  if (takes_part || !is_dynamic || w.has_result[slot] == 0) trial = body;
  if (takes_part || !is_dynamic) w.body_scales[slot] = scale_of(w, slot);
  if (!is_dynamic) return follow_keyframes(w, slot, 0);
  trial.asleep = takes_part ? 0 : 1;
  if (!takes_part) return;
  if (w.paths.size > 0) w.paths[slot].count = 0;
  for (float* decay : {&trial.free_motion.linear_decay, &trial.free_motion.angular_decay})
    *decay = damping_decay(static_cast<float>(damping_exponent(*decay)), stored_scale);
}

/// Rows foresee only a small turn, and only the pairs along the way that a body was going.
KILN_INLINE void note_body_risks(const View& w, std::int32_t slot, const Twist<float>& delta) {
  constexpr float most_turn = 0.6F;  // rad
  const Body& body = w.trial_bodies[slot];
  if (!(body.thickness > 0)) return;
  const bool is_round = body.radius < 1.001F * body.thickness;
  const float swerve = length(delta.linear - body.motion.velocity * collision_interval(w));
  const float share =
      max(is_round ? 0 : length(delta.angular) / most_turn, swerve / body.thickness);
  IslandControl& control = control_of(w, slot);
  note_risk(control, control.passing.collisions, float{passing_error_ratio} * share);
}

KILN_INLINE void add_to_path(const View& w, std::int32_t slot, const Twist<float>& delta) {
  const Body& body = w.trial_bodies[slot];
  const auto dt = static_cast<float>(w.settings.dt);
  const auto taken = static_cast<float>(w.attempt_counters[AttemptCounter::collisions] + 1);
  w.paths[slot].add_substep({.time = taken / static_cast<float>(present_schedule(w).collisions()),
                             .offset = to_float(body.center - w.bodies[slot].center) + delta.linear,
                             .orientation = w.orientations[slot],
                             .turn = delta.angular},
                            body.motion.velocity * dt, w.solver_bodies[slot].linear * dt,
                            body.radius);
}

KILN_HOST_DEVICE void advance_trial_body(const View& w, std::int32_t slot) {
  if (slot == 0) w.attempt_counters[AttemptCounter::goes_on] = 0;
  if (w.awake[slot] == 0) return;
  Body& body = w.trial_bodies[slot];
  const Twist<float>& delta = w.delta_poses[slot];
  if (body.type == BodyType::dynamic) {
    note_body_risks(w, slot, delta);
    if (w.paths.size > 0) add_to_path(w, slot, delta);
    BodyWork& work = w.body_work[slot];
    const SolverBody<float>& solved = w.solver_bodies[slot];
    const float turn = length(delta.angular);
    work.work += external_work(w.envs[w.sizes.env_of(slot, w.sizes.bodies)], body, delta);
    work.turn += turn;
    work.travel =
        max(work.travel, length(to_float(body.center - w.bodies[slot].center) + delta.linear));
    BodyScale& scale = w.body_scales[slot];
    scale.forgiven = max(scale.forgiven, static_cast<float>(work.initial_penetration.get()));
    work.is_held = !(solved.linear == w.free_velocities[slot].linear &&
                     solved.angular == w.free_velocities[slot].angular);
    scale.is_calm =
        length(delta.linear) + turn * body.radius < w.settings.tolerance * body.thickness;
    if (!scale.is_calm) atomic_set(w.attempt_counters[AttemptCounter::has_moved], 1);
    body.motion.velocity = unsigned_zeros(solved.linear);
    body.motion.angular_velocity = unsigned_zeros(solved.angular);
  }
  if (body.type != BodyType::dynamic) atomic_set(w.attempt_counters[AttemptCounter::has_moved], 1);
  const Quatf q = w.orientations[slot];
  body.center += to_double(delta.linear);
  body.motion.orientation = {q.x + 0.0F, q.y + 0.0F, q.z + 0.0F, q.w + 0.0F};
  follow_keyframes(w, slot, w.attempt_counters[AttemptCounter::collisions] + 1);
}

/// An island that has failed stops at once, so that it leaves the same state whatever the others
/// do.
KILN_HOST_DEVICE void stop_if_failed(const View& w, std::int32_t slot) {
  Body& body = w.trial_bodies[slot];
  if (w.awake[slot] == 0 || body.type != BodyType::dynamic) return;
  if (control_of(w, slot).has_failed != 0 && !is_last_attempt(w, slot)) {
    body.asleep = 1;
    w.awake[slot] = 0;
  } else {
    atomic_set(w.attempt_counters[AttemptCounter::goes_on], 1);
  }
}

KILN_HOST_DEVICE void count_collision(const View& w, std::int32_t /*item*/) {
  if (++w.attempt_counters[AttemptCounter::collisions] == present_schedule(w).collisions())
    w.attempt_counters[AttemptCounter::goes_on] = 0;
}

KILN_HOST_DEVICE void begin_collisions(const View& w, std::int32_t /*item*/) {
  w.attempt_counters[AttemptCounter::goes_on] = 1;
  w.attempt_counters[AttemptCounter::has_moved] = 0;
}

KILN_HOST_DEVICE void restore_awake(const Bodies& w, std::int32_t slot) {
  w.awake[slot] = moves_in_step(w, slot) ? 1 : 0;
}

/// The modules that take part in an attempt.
class Participants {
 public:
  Participants(Executor& run, const Stages& stages, const Attempt& attempt)
      : run_(run),
        attempt_(attempt),
        stages_{stages.host, stages.gpu, stages.options, attempt.systems, &attempt} {}

  void solve_fixed() const {
    begin();
    collide(false);
    take_substeps();
    end();
  }

  void solve_iterative() const {
    reset_controls(run_);
    begin();
    run_.once<begin_collisions>();
    run_.repeat_while(AttemptCounter::goes_on, [&] {
      collide(false);
      take_substeps();
      stages_.call_systems({Phase::measure_gaps});
      note_joint_gaps(run_);
      for_each_active_body<advance_trial_body>(run_, Cost::light);
      for_each_active_body<stop_if_failed>(run_, Cost::tiny);
      run_.once<count_collision>();
      run_.when(AttemptCounter::goes_on, [&] { begin_motions(); });
    });
    run_.when(AttemptCounter::has_moved, [&] { collide(true); });
    restore_collider_frames(run_);
    end();
    judge_attempt(run_);
  }

 private:
  void begin_motions() const { stages_.call(*attempt_.engine, {Phase::begin_attempt}); }

  void begin() const {
    run_.for_each<begin_trial_body>(active_slots(run_), Cost::light,
                                    attempt_.settings.stored_scale);
    begin_motions();
    adopt_pairs(run_);
    stages_.call_systems({Phase::begin_attempt});
  }

  void collide(bool is_last) const {
    collide_trial_bodies(run_, is_last);
    stages_.call(*attempt_.engine, {Phase::colour});
  }

  void take_substeps() const {
    stages_.call_systems({Phase::prepare});
    stages_.call(*attempt_.solver, {Phase::solve});
    add_up_impulses(run_);
  }

  void end() const {
    stages_.call_systems({Phase::end_attempt});
    for_each_active_body<restore_awake>(run_, Cost::tiny);
  }

  Executor& run_;
  const Attempt& attempt_;
  Stages stages_;
};

void take_attempt(Executor& run, const Stages& stages, const Attempt& attempt) {
  const Participants participants(run, stages, attempt);
  if (attempt.method == IslandMethod::iterative) return participants.solve_iterative();
  // Deformables move in the sub-steps of the fixed islands, even if there are none.
  if (run.sizes().features.couples_substeps) return participants.solve_fixed();
  run.when(Counter::fixed_islands, [&] { participants.solve_fixed(); });
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& stages) {
  switch (call.phase) {
    case Phase::solve:
      return plan_attempts(run, call.repeats);
    case Phase::attempt:
      return take_attempt(run, stages, *call.attempt);
    case Phase::publish:
      return publish_results(run);
    default:
      return;
  }
}

}  // namespace kiln::iterative

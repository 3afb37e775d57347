// The phases of a step. In each, the engine runs first, and then the systems in the order of their
// list.
#pragma once

#include <cstdint>
#include <span>

#include "simulate/compute/stages.h"
#include "simulate/engine/envs.h"
#include "simulate/engine/island_method.h"

namespace kiln {

/// What a pass over the constraints does.
enum class Pass : std::uint8_t {
  warm_start,   ///< Applies the last step's impulses.
  solve,        ///< Solves velocities, with a bias that corrects position errors.
  relax,        ///< Solves without the bias, to remove the velocity that it added.
  restitution,  ///< Runs once, after the last sub-step.
};

enum class Phase : std::uint8_t {
  // A step, in order.
  begin_step,    ///< Counters are cleared, and new episodes noticed.
  events,        ///< Keyframes and scripted changes.
  forces,        ///< Forces that follow from the state.
  broad_phase,   ///< Colliders are placed, and new pairs found.
  edited,        ///< The host has made the edits of Counter::edits. A system may ask for more.
  narrow_phase,  ///< Manifolds are updated, and rules may change them.
  wake,          ///< Systems mark the bodies that they act on as `woken`.
  constraints,   ///< With Features::adaptive, systems fill their JointConstraints.
  islands,       ///< Islands sleep or wake, and contacts take colours.
  prepare,       ///< Motions and constraints are set up. Under `auto`, only within an Attempt.
  solve,         ///< The solver alone runs, and calls the systems as listed below.
  publish,       ///< The solvers of `auto` hand over their islands' results.
  couple,       ///< A system may replace those for the bodies that it solves together with its own.
  after_solve,  ///< Systems read their constraints' impulses.
  continuous,   ///< Continuous collision detection (CCD) stops fast bodies at obstacles.
  impacts,      ///< What breaks under this step's loads.
  before_commit,  ///< Systems that move bodies themselves write Motions.
  commit,         ///< Bodies take their new state.
  follow,         ///< What moves among bodies that stand at their final poses.
  sense,          ///< Triggers and sensors.
  end_step,

  // Calls within a phase.
  join_islands,       ///< Constraints join their bodies, with join_islands().
  begin_substep,      ///< Bodies have their free velocities.
  solve_rows,         ///< One pass over constraints between bodies.
  solve_impacts,      ///< One pass of an iterative island's impacts: see Motions::impact_momenta.
  solve_articulated,  ///< The same pass, over what acts on links.
  warm_start_links,   ///< An articulation has a new mass matrix, and needs its warm start.
  advance_substep,    ///< Bodies have their new positions.

  // An Attempt.
  attempt,        ///< For the iterative solver alone, which makes the calls below.
  begin_attempt,  ///< Systems give the awake bodies' rows the state that the step began with.
  colour,         ///< The engine colours the contacts that have asked for it.
  measure_gaps,   ///< Systems fill JointResult::gap.
  end_attempt,    ///< Systems store their warm starts: see StepSettings::stored_scale.

  // Between steps.
  teleport,  ///< A program has moved the bodies whose Body::rebuilt says so.
  request,   ///< For one module alone, by ModuleHost::request().
};

class Module;

/// One try at taking some islands of `auto` through the step by the passes of `tgs`. To the modules
/// that take part, Bodies::bodies are the trial bodies, of which only those islands are awake.
struct Attempt {
  IslandMethod method;
  StepSettings settings;  ///< `substeps` counts those between two collisions.
  Module* engine;
  Module* solver;
  std::span<Module* const> systems;
};

struct PhaseCall {
  Phase phase;
  Pass pass = Pass::solve;
  bool begins_step = false;   ///< It is the first sub-step.
  bool ends_substep = false;  ///< Then the pass adds the sub-step's impulses to the step's.
  /// In a pass: only for the envs whose articulations take it again. Elsewhere: the phase has run
  /// in this step, but colliders have gone farther than was expected.
  bool repeats = false;
  bool sorts_bvh = false;  ///< The broad phase sorts the BVH, which changes no result.
  std::int32_t request = 0;
  const Attempt* attempt = nullptr;  ///< For Phase::attempt.
};

/// What a solver does on Phase::request, about the latest step.
enum class SolverRequest : std::int32_t {
  /// Fills Contacts::contact_impulses. With Features::reads_impulses, Phase::solve has done so.
  publish_impulses,
  measure_residuals,
};

/// Where stages run now, and the way to call the systems.
struct Stages {
  // One of these two is set.
  HostDevice* host;
  CudaDevice* gpu;
  const ExecutorOptions& options;
  std::span<Module* const> systems;
  const Attempt* attempt = nullptr;

  void call(Module& module, const PhaseCall& call) const;
  void call_systems(const PhaseCall& call) const;
};

/// Declares the way into a folder's stages, for each backend.
#define KILN_DECLARE_STAGES(View)                                                       \
  void run_phase(HostExecutor<View>& run, const PhaseCall& call, const Stages& stages); \
  void run_phase(CudaExecutor<View>& run, const PhaseCall& call, const Stages& stages)

template <class Executor>
Items all_envs(const Executor& run) {
  return Items::fixed(run.sizes().envs);
}
/// `each` items for every env.
template <class Executor>
Items in_each_env(const Executor& run, std::int32_t each) {
  return Items::fixed(run.sizes().envs * each);
}
template <class Executor>
Items all_bodies(const Executor& run) {
  return in_each_env(run, run.sizes().bodies);
}
template <class Executor>
Items all_colliders(const Executor& run) {
  return in_each_env(run, run.sizes().colliders);
}
template <class Executor>
Items all_contacts(const Executor& run) {
  return run.counted(Counter::contact_slots);
}
/// The entries of Contacts::contact_impulses.
template <class Executor>
Items solved_contacts(const Executor& run) {
  return run.counted(Counter::solved_contacts);
}

}  // namespace kiln

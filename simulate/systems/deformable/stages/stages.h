// The part of cloths, soft bodies and particles in a step. They take the rigid solver's sub-steps.
#pragma once

#include "simulate/systems/articulation/robot_lanes.h"
#include "simulate/systems/deformable/data/arrays.h"

namespace kiln::deformable {

using Executor = ExecutorOf<View>;

template <NodeCounter Which>
KILN_HOST_DEVICE void set_counter(const Arrays& w, std::int32_t /*item*/, std::int32_t value) {
  w.node_counters[Which] = value;
}

/// Wakes the bodies that deformables may touch in this step. It runs before islands sleep.
void wake_near_bodies(Executor& run);
/// Applies this sub-step's impulses to robots. A pass that is taken again needs them again.
void apply_link_impulses(Executor& run, articulation::RobotPhase phase);

void clear_impacts(Executor& run);
/// Call it after the sub-steps, while the nodes still have the state that the step began with.
void measure_impacts(Executor& run);

void update_obstacles(Executor& run);
void update_contact_caches(Executor& run);
void solve_particles(Executor& run);
void carry_emitters(Executor& run);
void guide_emitted_particles(Executor& run);
void drain_particles(Executor& run);
void refresh_pairs(Executor& run);
void solve_surface_pairs(Executor& run);
void solve_rigid_coupling(Executor& run);
void resolve_impact_zones(Executor& run);
/// Moves nodes by the corrections that contacts have summed.
void apply_node_corrections(Executor& run);

}  // namespace kiln::deformable

// The part of cloths, soft bodies and particles in a step. They take the rigid solver's sub-steps.
#pragma once

#include "simulate/articulation/robot_lanes.h"
#include "simulate/stages.h"

namespace kiln {

inline bool has_deformables(const Executor& run) { return run.data().sizes.deformables.count > 0; }

/// `each` items for every env.
inline Items in_each_env(const Executor& run, std::int32_t each) {
  return Items::fixed(run.data().sizes.envs * each);
}

template <std::int32_t Which>
KILN_HOST_DEVICE void set_counter(const Arrays& w, std::int32_t /*item*/, std::int32_t value) {
  w.counters[Which] = value;
}

/// Before islands sleep.
void rouse_near_bodies(Executor& run);
void begin_deformables(Executor& run);
/// Once bodies have their free velocities, and before their constraints are solved.
void advance_deformables(Executor& run);
void finish_deformables(Executor& run);
/// Applies this sub-step's impulses to robots. A pass that is taken again needs them again.
void push_links_by_deformables(Executor& run, RobotPhase phase);

void view_obstacles(Executor& run);
void sense_walls(Executor& run);
void press_particles(Executor& run);
void refresh_pairs(Executor& run);
void collide_pairs(Executor& run);
void collide_walls(Executor& run);
void guard_pairs(Executor& run);
/// Moves nodes by what contacts have added up.
void apply_node_pushes(Executor& run);

}  // namespace kiln

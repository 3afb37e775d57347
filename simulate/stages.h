// The stages of a step. Each `*_stages.cpp` is compiled for the host, and by nvcc for the GPU.
#pragma once

#include <span>

#include "simulate/arrays.h"
#ifdef __CUDACC__
#include "simulate/backend/cuda_executor.h"
#else
#include "simulate/backend/host_executor.h"
#endif

namespace kiln {

#ifdef __CUDACC__
using Executor = CudaExecutor<Arrays>;
#else
using Executor = HostExecutor<Arrays>;
#endif

inline Items all_envs(const Executor& run) { return Items::fixed(run.data().sizes.envs); }
inline Items all_bodies(const Executor& run) { return Items::fixed(run.data().sizes.world_slot()); }
inline Items all_colliders(const Executor& run) {
  return Items::fixed(run.data().sizes.envs * run.data().sizes.colliders);
}
inline Items all_joints(const Executor& run) {
  return Items::fixed(run.data().sizes.envs * run.data().sizes.joints);
}
inline Items all_contacts() { return Items::counted(Counter::contact_slots); }
inline Items all_rows() { return Items::counted(Counter::all_rows); }

void move_kinematic_bodies(Executor& run);
void apply_events(Executor& run);

void place_colliders(Executor& run);
void update_tree(Executor& run, bool sort);
void find_new_pairs(Executor& run);
/// Stops each env that has more than Sizes::pair_capacity, and finds the others' new pairs again.
void enforce_pair_capacity(Executor& run);
void add_contacts(Executor& run);
void update_contacts(Executor& run);
/// Frees the contacts of envs that were started or stopped since the last step.
void drop_stale_contacts(Executor& run);
void stop_tunnelling(Executor& run);
void sense_triggers(Executor& run);
void sample_sensors(Executor& run);

void update_sleep(Executor& run);
void colour_contacts(Executor& run);
void place_rows(Executor& run);
void list_crowds(Executor& run);
void share_out_crowded_bodies(Executor& run);
void average_crowded_bodies(Executor& run);
void begin_bodies(Executor& run);
void begin_joints(Executor& run);
void solve(Executor& run, std::span<const Range> joint_colours);
void finish_joints(Executor& run);
void finish_bodies(Executor& run);

inline bool has_robots(const Executor& run) { return run.data().sizes.robots.dofs > 0; }
inline Items env_blocks(const Executor& run) {
  return Items::fixed(Sizes::padded(run.data().sizes.envs));
}

enum class Pass : std::uint8_t;
void begin_robots(Executor& run);
void list_link_contacts(Executor& run);
void accelerate_robots(Executor& run, bool begins_step);
void solve_robots(Executor& run, Pass pass, bool ends_substep);
void advance_robots(Executor& run);
void finish_robots(Executor& run);
/// Where some link is `teleported`, puts all links where their bases and joints say.
void place_moved_robots(Executor& run);

void list_live_bodies(Executor& run);
void list_colliders(Executor& run);
void list_woken_colliders(Executor& run);
void expire_debris(Executor& run);
void load_chunks(Executor& run);
void damage_destructibles(Executor& run);
void split_islands(Executor& run);

/// Each of these two fills Arrays::reports as far as it has room, and counts in Counter::reports.
void report_contacts(Executor& run);
void report_triggers(Executor& run);
void measure_penetration(Executor& run);

void export_states(Executor& run);
/// These two change nothing if they set Counter::refused.
void import_bodies(Executor& run);
void import_axes(Executor& run);

}  // namespace kiln

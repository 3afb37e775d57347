// The envs of a world, and what holds for all of them. Every kernel sees this much.
#pragma once

#include <cstdint>

#include "core/atomics.h"
#include "core/lane_access.h"
#include "core/vector.h"
#include "simulate/engine/accuracy.h"
#include "simulate/engine/array_list.h"

namespace kiln {

/// Values of Env::fault. Systems have codes of their own, below these or from the number of bodies
/// up.
inline constexpr std::int32_t no_fault = INT32_MAX;
inline constexpr std::int32_t too_many_pairs = -1;

/// What the host did to an env since the last step.
enum class Change : std::int32_t { none, restored, replaced };

struct Env {
  std::int64_t step;
  Vec3f gravity;  ///< [m/s^2]
  std::int32_t running;
  std::int32_t fault;  ///< The lowest body whose state is not finite, or a code.
  Change change;
  float cell;                  ///< The size of a typical moving collider [m].
  std::int32_t has_obstacles;  ///< There is something that a fast body could tunnel through.
};

/// A constraint's spring and damper, in the terms of Catto 2011, "Soft Constraints":
/// impulse change = -mass_scale m (speed + rate error) - impulse_scale impulse,
/// for the effective mass m. `rate` is the bias rate [1/s].
struct Softness {
  float rate, mass_scale, impulse_scale;
};

/// The clock and the gains that the solver chose.
struct StepSettings {
  double dt;  ///< [s]
  float h;    ///< One sub-step [s].
  std::int32_t substeps, solve_passes, relax_passes;
  Softness contact, fixed_contact, joint;  ///< `fixed_contact`: one of the bodies is not dynamic.
  float restitution_threshold;             ///< [m/s]
  bool sleep;
  float tolerance;  ///< Of penetration and joint gaps, as a share of a body's least extent.
  /// `h` over the time for which warm starts and Body::free_motion are stored.
  float stored_scale = 1;
  /// The clock is that of an iterative island, whose errors its own solver measures.
  bool is_controlled = false;
};

/// What a scene's systems ask of the engine, the solver and each other.
struct Features {
  bool triggers;
  bool contact_rules;     ///< Contacts may have materials of their own.
  bool articulated;       ///< Some link can move.
  bool casts_rays;        ///< Kernels query the scene as it lies at the end of a step.
  bool queries_at_start;  ///< Step 0 is set up with scene queries.
  bool reads_impulses;    ///< A system reads the contacts' impulses in every step.
  bool reports_contacts;  ///< The host may ask for them between steps.
  bool couples_substeps;  ///< A system acts on any body in each sub-step, and may need hundreds.
  bool rows_on_any_body;  ///< A system's rows may meet a link, and treat it as a plain body.
  bool lists_islands;     ///< Something works on one island at a time.
  /// The solver is `auto`. It collides pairs by itself, and takes joints as data.
  bool adaptive;
  bool mixes_methods;      ///< With `adaptive`: some islands may not be direct. See IslandMethod.
  bool has_fixed_islands;  ///< With `mixes_methods`: some may be IslandMethod::fixed.
  bool edits_bodies;       ///< A system may set Counter::edits.
  bool has_deformables;    ///< Of any method. They fill Bodies::deformable_forces.
  bool has_plugins;
  bool host_only;  ///< Stages call code that a GPU cannot run.
};

inline constexpr int max_bvh_levels = 8;

/// Constraints of one colour share no dynamic body. Those that find none free overflow.
inline constexpr std::int32_t colour_count = 24;

/// Items in each env, but for `envs` and `contacts`.
struct Sizes {
  std::int32_t envs;
  std::int32_t bodies, colliders, keyframes, inputs, assemblies, deformables, pair_filters;
  std::int32_t spare_colliders;  ///< The last colliders, which chunks take as they are made.
  std::int32_t joint_constraints, axis_constraints;
  std::int32_t bvh_levels, bvh_nodes;
  Range bvh_level[max_bvh_levels];  ///< Leaves first.
  std::int32_t contacts;            ///< The capacity of the whole world.
  std::int32_t direct_contacts;     ///< The capacity for those of direct islands.
  Range links;                      ///< The columns that articulations move.
  Range movers;                     ///< The columns that move by sweeping a probe.
  Features features;

  /// The env of an item in an array with `each` for each env. One large world needs no division.
  KILN_INLINE std::int32_t env_of(std::int32_t item, std::int32_t each) const {
    return envs == 1 ? 0 : item / each;
  }
  /// An episode with more pairs of overlapping fat AABBs than this is invalid.
  KILN_INLINE std::int64_t pair_capacity() const {
    return (1 << 20) + std::int64_t{128} * colliders;
  }
  /// After all real bodies comes one that stands for the world.
  KILN_INLINE std::int32_t world_slot() const { return envs * bodies; }
  KILN_INLINE std::int32_t body_slots() const { return padded(world_slot() + 1); }
  /// Room for the contacts in a solver's order, which pads each colour to whole blocks and may give
  /// a link's contact a block to itself.
  KILN_INLINE std::int32_t solved_contacts() const {
    const bool has_link_rows =
        features.articulated && (!features.adaptive || features.has_fixed_islands);
    return padded(contacts) * (has_link_rows ? block_lanes : 1) + (colour_count + 1) * block_lanes;
  }
  KILN_INLINE static std::int32_t padded(std::int32_t count) {
    return (count + block_lanes - 1) / block_lanes * block_lanes;
  }
};

enum class Counter : std::int32_t {
  contact_slots,
  free_slots,
  sleep_pending,  ///< Some body sleeps, or is about to.
  faulted,
  refused,  ///< The lowest item of an exchange that cannot be taken, or `no_fault`.
  active_slots,
  plain_colliders,
  active_colliders,
  active_lanes,
  updates_since_sort,  ///< Collider updates since the BVH was sorted.
  solved_contacts,
  islands,

  // Those from here on start each step at 0.
  refitted,
  reparented,  ///< Some collider belongs to another body than it did.
  new_contacts,
  needed_slots,
  uncoloured,
  still_uncoloured,
  edits,           ///< A module changes bodies after the broad phase, which must then be redone.
  relist,          ///< The active set must be built again.
  widened,         ///< Some collider went farther than its Placed::rotation_margin allowed for.
  substep,         ///< Counted only where the sub-steps are a loop on the device.
  direct_islands,  ///< There are some.
  fixed_islands,
  direct_contacts,  ///< How many have been in a direct island.
  /// The schedule that iterative islands are to be attempted with next, or `no_attempt`.
  attempt,
  count,
};

inline constexpr std::int32_t no_attempt = INT32_MAX;

struct Envs {
  Sizes sizes;
  StepSettings settings;
  Counters<Counter> counters;
  Signal<Env> envs;                    ///< [envs]
  Signal<float> inputs;                ///< [envs, inputs]. What actions write between steps.
  Carried<WorstErrors> worst_errors;   ///< [envs]
  Signal<float> previous_inputs;       ///< [envs, inputs]. As the step before left them.
  Zeroed<EnergyTally> energy_tallies;  ///< [envs]

  void list(ArrayList& list) {
    list.add(counters);
    list.add(envs, 1);
    list.add(inputs, sizes.inputs);
    list.add(previous_inputs, sizes.inputs);
    list.add(worst_errors, 1);
    list.add(energy_tallies, sizes.envs);
  }
};

inline const auto& counters_for(const Envs& w, Counter /*name*/) { return w.counters; }

KILN_INLINE bool is_env_running(const Envs& w, std::int32_t env) {
  return env < w.sizes.envs && w.envs[env].running != 0;
}

KILN_INLINE float& input_of(const Envs& w, std::int32_t env, std::int32_t input) {
  return w.inputs[env * w.sizes.inputs + input];
}

KILN_INLINE bool input_changed(const Envs& w, std::int32_t env, std::int32_t input) {
  return input_of(w, env, input) != w.previous_inputs[env * w.sizes.inputs + input];
}

/// The link that a body slot of env `env` holds, or -1.
KILN_INLINE std::int32_t link_at(const Envs& w, std::int32_t env, std::int32_t slot) {
  const std::int32_t link = slot - env * w.sizes.bodies - w.sizes.links.first;
  return link >= 0 && link < w.sizes.links.count ? link : -1;
}

KILN_INLINE std::int32_t slot_of_link(const Envs& w, std::int32_t env, std::int32_t link) {
  return env * w.sizes.bodies + w.sizes.links.first + link;
}

KILN_INLINE bool is_mover(const Envs& w, std::int32_t column) {
  return column >= w.sizes.movers.first && column < w.sizes.movers.end();
}

}  // namespace kiln

// The arrays of rigid bodies.
//
// A *column* is a body of an episode, and a *slot* is a column of one env among those of the world.
// An *assembly* is a run of columns, such as a fractured body's chunks, of which several may move
// as one body: that of their *owner*, the lowest among them.
#pragma once

#include "simulate/engine/body.h"
#include "simulate/engine/body_path.h"
#include "simulate/engine/envs.h"
#include "simulate/engine/island_method.h"
#include "simulate/engine/soft_impact.h"

namespace kiln {

class DeformableScene;

struct AssemblyState {
  std::int32_t loaded;  ///< It has received an impulse in this step.
  std::int32_t active;  ///< One of its bodies moves, or was changed, in this step.
  std::int32_t listed;  ///< Its colliders are in ActiveSet::colliders.
};

/// The impulse on one column of an assembly in this step, about its own centre and in the body's
/// frame. Fixed point, at AssemblyParams::load_scale, lets items add to it in any order.
struct PartLoad {
  std::uint64_t impulse[6];   ///< Linear, then angular [N s, N m s].
  std::uint64_t impact;       ///< Summed magnitude of the linear impulses that were impacts [N s].
  std::uint32_t deformables;  ///< Those that touched it: see bit_of_deformable().
};

/// What stages walk: see active_set.h. The order of its lists is left to chance, and changes no
/// result. They are empty in a world without assemblies, in which every slot is listed.
struct ActiveSet {
  Scratch<std::int32_t> blocks;       ///< [slots / 8]. The blocks of slots that hold an owner.
  Scratch<std::int32_t> idle_blocks;  ///< [slots / 8]. 1 for a block that is not in `blocks`.
  Scratch<std::int32_t> colliders;    ///< [envs x colliders]. All but those of still assemblies.
  Scratch<AssemblyState> assemblies;  ///< [envs, assemblies]
};

struct Bodies : Envs {
  Sampled<BodyParams> body_params;      ///< [envs, bodies]
  Sampled<Keyframe> keyframes;          ///< [envs, keyframes]
  Sampled<AssemblyParams> assemblies;   ///< [envs, assemblies]
  Sampled<std::int32_t> assembly_of;    ///< [envs, bodies]. Counted from 1; 0 for none.
  Carried<Body> bodies;                 ///< [slots]
  Carried<std::int32_t> owners;         ///< [envs, bodies]. The column that each moves with.
  Carried<std::uint32_t> body_colours;  ///< [envs, bodies]. A bit for each colour of its contacts.
  /// [envs, bodies], with deformables. The mean force that they put on each in the last step [N].
  Carried<Vec3f> deformable_forces;
  DeformableScene* deformable_scene;  ///< In the host's memory, or null.

  ActiveSet active;
  Scratch<std::uint8_t> awake;        ///< [slots]. 1 if the body moves in this step.
  Zeroed<std::int32_t> woken;         ///< [slots]. 1 if something that moves acts on it.
  Scratch<std::int32_t> islands;      ///< [slots]. Parents in a union-find.
  Scratch<std::int32_t> stays_awake;  ///< [slots]. At an island's root, 1 if it cannot sleep.
  Scratch<PartLoad> part_loads;       ///< [slots], with assemblies.
  Scratch<SoftImpact> soft_impacts;   ///< [envs, deformables], with assemblies.
  Scratch<ColumnState> exchange;      ///< [envs, bodies], once a program reads or writes states.
  bool has_exchange;
  /// [slots], with triggers under `auto`. It is empty for a body that did not move, or whose island
  /// is fixed.
  Scratch<BodyPath> paths;

  // With Features::mixes_methods. Unless they say otherwise, each has an item for each slot.
  Carried<BodyMethod> methods;  ///< [envs, bodies]
  Scratch<MethodNeeds> method_needs;
  Scratch<IslandSurvey> island_surveys;  ///< At each island's root.
  Scratch<std::int32_t> island_roots;    ///< Of each awake dynamic body.
  /// The bodies as an Attempt moves them. An iterative island's result stays here.
  Scratch<Body> trial_bodies;
  Scratch<std::uint8_t> has_result;  ///< 1 once an attempt has succeeded for the body's island.

  void list(ArrayList& list) {
    Envs::list(list);
    const std::int32_t slots = sizes.body_slots();
    const std::int32_t assembled = sizes.assemblies > 0 ? 1 : 0;
    list.add(body_params, sizes.bodies);
    list.add(keyframes, sizes.keyframes);
    list.add(assemblies, sizes.assemblies);
    list.add(assembly_of, assembled * sizes.bodies);
    list.add(bodies, sizes.bodies, slots - sizes.world_slot());
    list.add(owners, sizes.bodies);
    list.add(body_colours, sizes.bodies);
    list.add(deformable_forces, sizes.features.has_deformables ? sizes.bodies : 0);
    list.add(active.blocks, assembled * slots / block_lanes);
    list.add(active.idle_blocks, assembled * slots / block_lanes);
    list.add(active.colliders, assembled * sizes.envs * sizes.colliders);
    list.add(active.assemblies, sizes.envs * sizes.assemblies);
    list.add(awake, slots);
    list.add(woken, slots);
    list.add(islands, slots);
    list.add(stays_awake, slots);
    list.add(part_loads, assembled * slots);
    list.add(soft_impacts, assembled * sizes.envs * sizes.deformables);
    list.add(exchange, has_exchange ? sizes.world_slot() : 0);
    list.add(paths, sizes.features.triggers && sizes.features.adaptive ? slots : 0);
    const std::int32_t mixed = sizes.features.mixes_methods ? 1 : 0;
    list.add(methods, mixed * sizes.bodies);
    list.add(method_needs, mixed * slots);
    list.add(island_surveys, mixed * slots);
    list.add(island_roots, mixed * slots);
    list.add(trial_bodies, mixed * slots);
    list.add(has_result, mixed * slots);
  }
};

inline constexpr float no_impact = -1;

/// The bodies as a solver moves them through a step. The engine fills them before it, and takes the
/// result from them. World frame.
struct Motions : Bodies {
  // These two end in 2 x contacts further items, where a solver may keep copies of bodies.
  Scratch<SolverBody<float>> solver_bodies;  ///< [slots + 2 contacts]
  Scratch<Twist<float>> delta_poses;       ///< [slots + 2 contacts]. Since the step began [m, rad].
  Scratch<Quatf> orientations;             ///< [slots]
  Scratch<Twist<float>> external_delta_v;  ///< [slots]. From forces, in one sub-step [m/s, rad/s].
  Scratch<Twist<float>> free_velocities;   ///< [slots]. Unconstrained [m/s, rad/s].
  Scratch<FreeMotion<float>> free_motions;  ///< [slots]. Body::free_motion, packed for sub-steps.
  Scratch<SharedFraction> time_of_impact;   ///< [slots]. From CCD, as a fraction of the step.
  /// [slots], with Features::mixes_methods. In Phase::solve_impacts, the share of the last pass's
  /// impulses that a body has just taken once more, or `no_impact` if it takes no part.
  Scratch<float> impact_momenta;

  void list(ArrayList& list) {
    Bodies::list(list);
    const std::int32_t slots = sizes.body_slots();
    list.add(solver_bodies, slots + 2 * sizes.contacts);
    list.add(delta_poses, slots + 2 * sizes.contacts);
    list.add(orientations, slots);
    list.add(external_delta_v, slots);
    list.add(free_velocities, slots);
    list.add(free_motions, slots);
    list.add(time_of_impact, slots);
    list.add(impact_momenta, sizes.features.mixes_methods ? slots : 0);
  }
};

/// The slot of the body that a column of env `env` moves with; the world's for `world_body`.
KILN_INLINE std::int32_t owner_slot(const Bodies& w, std::int32_t env, std::int32_t column) {
  const std::int32_t first = env * w.sizes.bodies;
  return column == world_body ? w.sizes.world_slot() : first + w.owners[first + column];
}

/// The assembly, among those of all envs, that holds a column; negative if none does.
KILN_INLINE std::int32_t assembly_at(const Bodies& w, std::int32_t env, std::int32_t column) {
  if (w.sizes.assemblies == 0 || column < 0) return -1;
  const std::int32_t number = w.assembly_of[env * w.sizes.bodies + column];
  return number == 0 ? -1 : env * w.sizes.assemblies + number - 1;
}

/// column_pair() of the columns that the scene knows two columns by.
KILN_INLINE std::uint64_t named_pair(const Bodies& w, std::int32_t env, std::int32_t a,
                                     std::int32_t b) {
  const auto named = [&](std::int32_t column) {
    if (w.sizes.spare_colliders == 0 || column < 0) return column;
    const std::int32_t source = w.body_params[env * w.sizes.bodies + column].cut_from;
    return source < 0 ? column : source;
  };
  return column_pair(named(a), named(b));
}

KILN_INLINE BodyEnd end_of(const Bodies& w, std::int32_t slot) {
  return w.bodies[slot].type == BodyType::dynamic ? slot : read_only_end(slot);
}

/// Whether a constraint's end is a dynamic body that moves in this step.
KILN_INLINE bool is_awake(const Bodies& w, BodyEnd end) {
  return is_writable(end) && w.awake[end] != 0;
}

/// The method of a dynamic body's island. All are fixed under `tgs` and `pgs`.
KILN_INLINE IslandMethod method_of(const Bodies& w, std::int32_t slot) {
  if (w.sizes.features.mixes_methods) return w.methods[slot].present;
  return w.sizes.features.adaptive ? IslandMethod::direct : IslandMethod::fixed;
}

/// Tells `auto` what acts on a body, which may be any slot.
KILN_INLINE void note_need(const Bodies& w, std::int32_t slot, std::uint8_t MethodNeeds::* need) {
  if (w.sizes.features.mixes_methods) atomic_set(w.method_needs[slot].*need, std::uint8_t{1});
}

/// Whether the body stands where no solver that holds the tolerance has put it.
KILN_INLINE bool was_placed(const Bodies& w, std::int32_t env, BodyEnd end) {
  return w.envs[env].step == 0 || w.bodies[slot_of(end)].rebuilt != 0 ||
         (w.sizes.features.mixes_methods && is_writable(end) &&
          w.methods[end].previous == IslandMethod::fixed);
}

}  // namespace kiln

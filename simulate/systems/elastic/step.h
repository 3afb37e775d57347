// The part of implicit deformables in a step.
#pragma once

#include "simulate/engine/phase.h"
#include "simulate/systems/elastic/arrays.h"
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {

/// A deformable as the latest step left it, for what looks at it.
struct Standing {
  std::vector<Vec3d> positions;
  std::vector<double> tensions;
  SweptSurface surface;
  bool is_stale = true;  ///< `surface` is older than the rest.
};

/// What the host has for one env. It all follows from `params` and from the arrays.
struct HostEnv {
  std::shared_ptr<const EpisodeParams> params;
  std::map<std::vector<std::int32_t>, std::unique_ptr<Island>>
      islands;                       ///< Of the last step, by members.
  std::unique_ptr<Island> forecast;  ///< Kept for its symbolic factor.
  std::map<std::int32_t, Outline> outlines;
  std::vector<std::int32_t> contact_slots;
  std::vector<std::int32_t> solved_slots;  ///< The bodies that this step has solved.
  std::vector<RigidMotion> accelerations;  ///< That this step's events give each deformable.
  /// For each deformable that strikes a fractured body, when it arrives and how it began the step.
  std::map<std::int32_t, std::pair<double, std::vector<BlockState>>> struck_from;
  std::vector<Standing> standing;
  std::vector<DeformableTouch> touches;
  std::vector<DeformableOverlap> overlaps;
};

struct Host {
  std::vector<HostEnv> envs;
  const FrontKernels* kernels = nullptr;
};

void run_phase(HostExecutor<View>& run, const PhaseCall& call, const Stages& stages);

/// What a deformable may reach in this step, if nothing throws it.
Boundsd reach_of(const View& w, std::int32_t env, std::int32_t index);
/// Wakes the deformables that are disturbed, and the bodies that moving ones may reach.
void wake_env(const View& w, std::int32_t env);
/// Call it once the island's results are stored.
void update_rest(const View& w, const Island& island);
/// Stops a deformable, and lets the bodies that it was solved with sleep. Call it in Phase::follow.
void put_to_sleep(const View& w, std::int32_t env, std::int32_t index);
bool is_asleep(const View& w, const DeformableState& state);

/// Replaces what the rigid solver found for the bodies that deformables touch.
void step_env(const View& w, std::int32_t env, Crew crew);

std::unique_ptr<Island> make_island(const EpisodeParams& params,
                                    std::span<const std::int32_t> members);
/// Fills an island from the arrays. It must have its members.
void load_island(const View& w, std::span<const std::int32_t> solved, Island& island);
/// Appends its rows to `rows`.
void store_island(const View& w, const Island& island, std::vector<RowMemory>& rows);
std::span<RowMemory> remembered_rows(const Arrays& w, std::int32_t env);

}  // namespace kiln::elastic

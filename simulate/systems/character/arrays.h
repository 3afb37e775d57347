#pragma once

#include "simulate/engine/phase.h"
#include "simulate/engine/view.h"
#include "simulate/systems/character/params.h"

namespace kiln::character {

/// Characters are the engine's movers, so Sizes::movers counts them.
struct Arrays {
  std::int32_t waypoint_count;  ///< In each env.

  Sampled<CharacterParams> character_params;  ///< [envs, characters]
  Sampled<Vec3d> waypoints;                   ///< [envs, waypoints]. World frame [m].
  Carried<CharacterState> characters;         ///< [envs, characters]

  void list(const Sizes& n, ArrayList& list) {
    list.add(character_params, n.movers.count);
    list.add(waypoints, waypoint_count);
    list.add(characters, n.movers.count);
  }
};

struct View : Join<Colliders, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

/// Finds what each character of a staged episode stands on at step 0.
void start_characters(const View& episode);

/// Whether the indices in a restored state are in range.
bool characters_fit(const View& episode);

}  // namespace kiln::character

#pragma once

#include "simulate/systems/deformable/plan/plan.h"

namespace kiln::deformable {

/// Removes particles that would start in a body, another deformable or an earlier set of particles.
void remove_overlapping_particles(EpisodeDraft& draft);

/// Warns of each set that has no particle left in this episode.
void warn_of_removed_particles(const DeformableEpisodeParams& sampled, SceneModel& built);

}  // namespace kiln::deformable

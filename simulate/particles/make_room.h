#pragma once

#include "simulate/deformable/plan.h"

namespace kiln {

/// Particles that would start in a body, a soft body or an earlier set of particles are never born.
void leave_out_buried_particles(EpisodeDraft& draft);

/// Warns of each set that has no particle left in these draws.
void warn_of_buried_particles(const DeformableDraws& draws, SceneModel& built);

}  // namespace kiln

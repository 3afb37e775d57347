// Where particles come from and go to: the bodies that carry emitters, and sinks.
#pragma once

#include <vector>

#include "simulate/systems/deformable/data/sink.h"
#include "simulate/systems/deformable/plan/plan.h"

namespace kiln::deformable {

/// Call it once the particles are planned.
void plan_emitters_and_sinks(Planner& planner);

/// The column that carries a set's emitter, or `world_body`.
std::int32_t emitter_column(const ScenePlan& plan, const DeformablePlan& set);
/// The frame of a column at step 0, or the world's.
Posed first_frame_of(const Params& params, std::int32_t column);

std::int32_t sink_count(const ScenePlan& plan);
std::vector<Sink> build_sinks(const EpisodeDraft& draft);

}  // namespace kiln::deformable

// What `method: auto` stands for in a scene.
#pragma once

#include "simulate/systems/deformable/plan/plan.h"

namespace kiln::deformable {

struct Solutions {
  Solution elastic;  ///< Of cloths and soft bodies.
  Solution particles;
};

/// Deformables touch only those of their own Solution, so one that needs explicit sub-steps takes
/// the others with it.
Solutions choose_solutions(const Planner& planner, const SampledEntry& root);
/// Where that gives less than the default promises.
void warn_of_solutions(Planner& planner, const SampledEntry& root);

}  // namespace kiln::deformable

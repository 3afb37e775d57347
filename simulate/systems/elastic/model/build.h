// From the plans of Solution::implicit to the model, and to each episode's parameters.
#pragma once

#include "simulate/systems/deformable/plan/plan.h"
#include "simulate/systems/elastic/model/model.h"

namespace kiln::elastic {

/// Fills Model::deformable_names, which the systems that are planned earlier need.
void name_deformables(Planner& planner);
void plan_elastic(Planner& planner);
/// Call it once bodies are placed.
void build_elastic(EpisodeDraft& draft);

/// One deformable's sampled keys.
struct Given {
  const DeformableLayout& layout;
  const deformable::RestMesh& mesh;
  SampledEntry own, material;
};

// Each adds the elements to a deformable whose nodes have their places and masses.
void build_cloth(const Given& given, double substep, Deformable& out);
void build_solid(const Given& given, Deformable& out);
/// `held` marks the vertices at which it is clamped.
void build_rod(const Given& given, const std::vector<bool>& held, Deformable& out);

/// Runs of tetrahedra that each form a Cell.
std::vector<Range> group_tetrahedra(const deformable::RestMesh& mesh);

}  // namespace kiln::elastic

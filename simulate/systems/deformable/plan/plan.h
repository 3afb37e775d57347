// From a scene's cloths, soft bodies, particles and attachments to the model and to Params.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simulate/scene/plan.h"
#include "simulate/systems/deformable/data/model.h"
#include "simulate/systems/deformable/plan/rest_mesh.h"

namespace kiln::deformable {

struct DeformablePlan : Instance {
  std::string name;
  std::shared_ptr<const RestMesh> rest_mesh;
  std::int32_t asset = -1;  ///< In Scene::assets.
};

struct AttachmentPlan {
  std::int32_t deformable = 0;
  std::int32_t column = world_body;  ///< Or Attachment::between_deformables.
  std::int32_t other = 0;            ///< The deformable, if it is between two.
  std::vector<Embedding> places;     ///< The attached points of `deformable`.
  bool collides = false, clamps = false;
};

/// The deformables of one Solution.
struct DeformablePlans {
  std::vector<DeformablePlan> all;  ///< Cloths, soft bodies, particles, and then rods.
  std::vector<AttachmentPlan> attachments;
};

using PlansBySolution = std::array<DeformablePlans, 3>;

auto& plans_of(auto& plan, Solution solution = Solution::substeps) {
  return plan.systems.template get<PlansBySolution>()[static_cast<std::size_t>(solution)];
}

/// Call it once bodies have their columns. It may raise the model's sub-steps.
void plan_deformables(Planner& planner, const SampledEntry& root);
/// Call it once bodies are placed.
void build_deformables(EpisodeDraft& draft);

/// Numbers nodes and elements, and puts them in blocks.
void lay_out_deformables(std::span<const DeformablePlan> plans, DeformableModel& model);
/// Raises the model's sub-steps to what its stiffest deformable needs, or warns that it cannot.
void choose_substeps(Planner& planner, const SampledEntry& solver);

const MatterKeys& matter_keys(Method method);
const ElasticKeys& elastic_keys(Method method);
/// Such as "cloths".
std::string deformable_group(Method method);
/// Such as "cloth 'flag'".
std::string deformable_label(Method method, const std::string& name);
Boundsd read_region(const SampledEntry& region);

}  // namespace kiln::deformable

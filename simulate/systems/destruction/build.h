#pragma once

#include "simulate/scene/plan.h"
#include "simulate/systems/destruction/model.h"

namespace kiln::destruction {

struct DamagePlan : Instance {
  Range columns;
};

struct DestructionPlans {
  std::vector<std::vector<ChunkParams>> chunk_trees;  ///< For each of Scene::assets that is used.
  std::vector<DamagePlan> damages;
};

auto& plans_of(auto& plan) { return plan.systems.template get<DestructionPlans>(); }

/// Reserves a fractured body's bonds and chunks. Call it for every body, in order.
void plan_destructible(Planner& planner, const BodyPlan& body);
/// Builds a fractured body's parameters. Call it once its chunks are placed.
void build_destructible(EpisodeDraft& draft, const BodyPlan& body);

void plan_damage(Planner& planner, const Instance& instance);
void build_damage(EpisodeDraft& draft, const DamagePlan& plan);

}  // namespace kiln::destruction

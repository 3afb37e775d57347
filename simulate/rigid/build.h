// From a scene's bodies, joints and events to Params. Each is planned once, for the model, and
// built for every episode, in the same order.
#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

void plan_body(Planner& planner, const Entry& entry);
void build_body(EpisodeDraft& draft, const BodyPlan& plan);

void plan_joint(Planner& planner, const Entry& entry);
void build_joint(EpisodeDraft& draft, const JointPlan& plan);

void plan_event(Planner& planner, const Entry& entry);
void build_event(EpisodeDraft& draft, const EventPlan& plan);

/// Stores the hulls of a whole asset, or of its leaf chunks.
void store_pieces(const Asset& asset, AssetGeometry& geometry, GeometryStore& store);

Posed read_body_pose(const Drawn& body, const BodyPlan& plan);
/// The material that `key` names or holds.
Drawn material_of(const EpisodeDraft& draft, const Drawn& owner, SectionKey key);
/// Sets friction and restitution.
void apply_material(const Drawn& material, ColliderParams& collider);
/// An index into Scene::assets.
std::int32_t drawn_asset(const EpisodeDraft& draft, const BodyPlan& plan);
/// Throws InputError if a recording did not store it.
const Asset& stored_asset(const Scene& scene, std::int32_t index);

}  // namespace kiln

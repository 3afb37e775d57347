// From a scene's bodies to Params. Each is planned once, for the model, and
// built for every episode, in the same order.
#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

void plan_body(Planner& planner, const Entry& entry);
void build_body(EpisodeDraft& draft, const BodyPlan& plan);

/// Call it for a fractured body, once its chunks are built.
AssemblyParams build_assembly(const Params& params, const BodyPlan& plan);

/// Stores the hulls of a whole asset, or of its leaf chunks.
void store_pieces(const Asset& asset, AssetGeometry& geometry, GeometryStore& store);

Posed read_body_pose(const SampledEntry& body, const BodyPlan& plan);
/// The material that `key` names or holds.
SampledEntry material_of(const EpisodeDraft& draft, const SampledEntry& owner, SectionKey key);
/// Sets friction and restitution.
void apply_material(const SampledEntry& material, ColliderParams& collider);
/// The asset that the episode sampled for a body, as an index into Scene::assets.
std::int32_t sampled_asset(const EpisodeDraft& draft, const BodyPlan& plan);
/// Throws InputError if a recording did not store it.
const Asset& stored_asset(const Scene& scene, std::int32_t index);

/// The entry of `assets:` that one outcome of a body's `asset` names.
const AssetGroup& group_named_by(const Planner& planner, const Setting& outcome);

/// Throws `error` again, at the body's `asset`.
[[noreturn]] void refuse_asset(const SampledEntry& body, const SceneAsset& asset,
                               const InputError& error);

}  // namespace kiln

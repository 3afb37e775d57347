#include "simulate/scene/episode.h"

#include <algorithm>
#include <exception>

#include "simulate/engine/method_choice.h"
#include "simulate/scene/bodies.h"
#include "simulate/scene/body_keys.h"
#include "simulate/scene/plan.h"
#include "simulate/scene/plan_actions.h"
#include "simulate/scene/scatter.h"
#include "simulate/scene/scene_keys.h"

namespace kiln {
namespace {

/// Says which methods the islands of `auto` may need.
void plan_island_methods(Model& model) {
  Features& features = model.features;
  if (model.solver.type != SolverType::adaptive) return;
  features.adaptive = features.lists_islands = true;
  const bool needs_passes = features.rows_on_any_body;
  features.has_fixed_islands = !model.assemblies.empty() || features.couples_substeps ||
                               (needs_passes && (features.articulated || features.has_plugins));
  features.mixes_methods =
      features.has_fixed_islands || needs_passes ||
      std::ssize(model.body_names) - model.links.count >= least_iterative_bodies;
}

SolverSettings read_solver_settings(const SampledEntry& solver) {
  const auto& keys = keys_of<SolverKeys>();
  const auto substeps_or = [&](std::int32_t otherwise) {
    return solver.has(keys.substeps) ? static_cast<std::int32_t>(solver[keys.substeps]) : otherwise;
  };
  return {.type = solver.option<SolverType>(keys.type),
          .substeps = substeps_or(SolverSettings().substeps),
          .least_substeps = substeps_or(SolverSettings().least_substeps),
          .iterations = static_cast<std::int32_t>(solver[keys.iterations]),
          .sleep = solver[keys.sleep],
          .tolerance = solver.single(keys.tolerance),
          .restitution_threshold = solver.single(keys.restitution_threshold)};
}

/// Throws the first episode's error if so many fail that bad luck is not the cause.
Episode sample_first_possible_episode(const Scene& scene, const SceneModel& model) {
  const std::int64_t tries = model.sample_keys.empty() ? 1 : 20;
  std::exception_ptr first_failure;
  for (std::int64_t episode = 0; episode < tries; ++episode) {
    try {
      return sample_episode(scene, model, episode);
    } catch (const InputError&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

}  // namespace

void sample_variables(EpisodeDraft& draft, std::uint64_t seed) {
  std::vector<double>& samples = draft.episode.samples;
  samples.resize(draft.sample_keys.size());
  for (const PlannedVariable& planned : draft.plan.variables) {
    sample_variable(*planned.variable, RandomStream(seed, draft.number, planned.stream),
                    std::span(samples).subspan(planned.sample));
  }
}

SceneModel build_model(const Scene& scene) {
  const auto& keys = keys_of<SceneKeys>();
  const SampledEntry root(scene.settings->root);
  Planner planner(scene);
  planner.model.dt = scene.dt;
  planner.model.solver = read_solver_settings(root[keys.solver]);
  planner.model.features.reports_contacts = scene.record.contacts;

  planner.plan.root = planner.add_instance(root.entry(), "");
  for (const Entry& material : root[keys.materials]) {
    planner.plan.materials.push_back(planner.add_instance(material, "materials." + material.name));
  }
  for (const Entry& body : root[keys.bodies]) plan_body(planner, body);
  for (const PlanPhase phase : {PlanPhase::links, PlanPhase::entries, PlanPhase::rules}) {
    for (const System* system : all_systems()) system->plan(phase, planner);
  }
  Controls controls = plan_actions(planner, root);
  plan_island_methods(planner.model);

  SceneModel built{std::move(planner.model), std::move(planner.sample_keys),
                   std::make_shared<const ScenePlan>(std::move(planner.plan)), std::move(controls),
                   std::move(planner.warnings)};
  // Most contradictions show in any episode, so find them before the run starts.
  const auto is_loaded = [](const SceneAsset& asset) { return asset.asset != nullptr; };
  if (std::ranges::all_of(scene.assets, is_loaded)) {
    const Episode first = sample_first_possible_episode(scene, built);
    for (const System* system : all_systems()) system->review(first.params, built);
  }
  return built;
}

Episode sample_episode(const Scene& scene, const SceneModel& model, std::int64_t episode) {
  EpisodeDraft draft{scene, model.model, *model.plan, model.sample_keys, episode};
  const ScenePlan& plan = draft.plan;
  Params& params = draft.episode.params;
  params.inputs.resize(model.model.inputs.size());
  params.bodies.resize(model.model.body_names.size());
  params.colliders.reserve(model.model.max_colliders);

  sample_variables(draft, scene.seed);
  params.gravity = to_float(draft.sampled(plan.root)[keys_of<SceneKeys>().gravity]);
  const auto build_systems = [&](BuildPhase phase) {
    for (const System* system : all_systems()) system->build(phase, draft);
  };
  for (const BodyPlan& body : plan.bodies) {
    build_body(draft, body);
    if (body.assembly >= 0) params.assemblies.push_back(build_assembly(params, body));
  }
  build_systems(BuildPhase::links);
  build_systems(BuildPhase::movers);
  scatter_bodies(draft);
  build_systems(BuildPhase::placed);
  build_systems(BuildPhase::attached);

  std::vector<std::int32_t>& assets = draft.episode.assets;
  std::ranges::sort(assets);
  assets.erase(std::unique(assets.begin(), assets.end()), assets.end());
  return std::move(draft.episode);
}

Episode sample_episode_or_fault(const Scene& scene, const SceneModel& model, std::int64_t episode) {
  try {
    return sample_episode(scene, model, episode);
  } catch (const InputError& error) {
    EpisodeDraft own{scene, model.model, *model.plan, model.sample_keys, episode};
    sample_variables(own, scene.seed);
    Episode placeholder = sample_first_possible_episode(scene, model);
    placeholder.fault = {error.cause, std::move(own.episode.samples)};
    return placeholder;
  }
}

}  // namespace kiln

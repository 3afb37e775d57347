#include "simulate/scene/episode.h"

#include <algorithm>
#include <exception>

#include "simulate/articulation/build.h"
#include "simulate/character/build.h"
#include "simulate/collide/build_query.h"
#include "simulate/control/build.h"
#include "simulate/deformable/plan.h"
#include "simulate/destruction/build_destructible.h"
#include "simulate/particles/make_room.h"
#include "simulate/plugin/build.h"
#include "simulate/rigid/build.h"
#include "simulate/scene/plan.h"
#include "simulate/scene/scatter.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/vehicle/build.h"

namespace kiln {
namespace {

SolverSettings read_solver_settings(const Drawn& solver) {
  const auto& keys = keys_of<SolverKeys>();
  return {.type = solver.option<SolverType>(keys.type),
          .substeps = static_cast<std::int32_t>(solver[keys.substeps]),
          .iterations = static_cast<std::int32_t>(solver[keys.iterations]),
          .sleep = solver[keys.sleep],
          .restitution_threshold = solver.single(keys.restitution_threshold)};
}

/// Throws the first episode's error if so many fail that bad luck is not the cause.
Episode draw_first_possible_episode(const Scene& scene, const SceneModel& model) {
  const std::int64_t tries = model.sample_keys.empty() ? 1 : 20;
  std::exception_ptr first_failure;
  for (std::int64_t episode = 0; episode < tries; ++episode) {
    try {
      return draw_episode(scene, model, episode);
    } catch (const InputError&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

}  // namespace

void draw_samples(EpisodeDraft& draft, std::uint64_t seed) {
  std::vector<double>& samples = draft.episode.samples;
  samples.resize(draft.sample_keys.size());
  for (const PlannedDraw& draw : draft.plan.draws) {
    draw_variable(*draw.variable, RandomStream(seed, draft.number, draw.stream),
                  std::span(samples).subspan(draw.sample));
  }
}

SceneModel build_model(const Scene& scene) {
  const auto& keys = keys_of<SceneKeys>();
  const Drawn root(scene.settings->root);
  Planner planner(scene);
  planner.model.dt = scene.dt;
  planner.model.solver = read_solver_settings(root[keys.solver]);
  planner.model.record_contacts = scene.record.contacts;

  planner.plan.root = planner.add_instance(root.entry(), "");
  for (const Entry& material : root[keys.materials]) {
    planner.plan.materials.push_back(planner.add_instance(material, "materials." + material.name));
  }
  for (const Entry& body : root[keys.bodies]) plan_body(planner, body);
  plan_robots(planner, root[keys.robots]);
  for (const Entry& character : root[keys.characters]) plan_character(planner, character);
  for (const Entry& vehicle : root[keys.vehicles]) plan_vehicle(planner, vehicle);
  for (const Entry& joint : root[keys.joints]) plan_joint(planner, joint);
  plan_link_joints(planner);
  for (const Entry& event : root[keys.events]) plan_event(planner, event);
  for (const Entry& sensor : root[keys.sensors]) plan_sensor(planner, sensor);
  for (const Entry& query : root[keys.queries]) plan_query(planner, query);
  plan_deformables(planner, root);
  plan_plugins(planner, root[keys.rules]);
  Controls controls = plan_actions(planner, root);

  SceneModel built{std::move(planner.model), std::move(planner.sample_keys),
                   std::make_shared<const ScenePlan>(std::move(planner.plan)), std::move(controls),
                   std::move(planner.warnings)};
  // Most contradictions show in any episode, so find them before the run starts.
  const auto is_loaded = [](const SceneAsset& asset) { return asset.asset != nullptr; };
  if (std::ranges::all_of(scene.assets, is_loaded)) {
    const Episode first = draw_first_possible_episode(scene, built);
    warn_of_buried_particles(first.params.deformables, built);
    warn_of_idle_targets(first.params, built);
  }
  return built;
}

Episode draw_episode(const Scene& scene, const SceneModel& model, std::int64_t episode) {
  EpisodeDraft draft{scene, model.model, *model.plan, model.sample_keys, episode};
  const ScenePlan& plan = draft.plan;
  Params& params = draft.episode.params;
  params.inputs.resize(model.model.inputs.size());
  params.bodies.resize(model.model.body_names.size());
  params.colliders.reserve(model.model.max_colliders);
  params.chunks.resize(model.model.chunk_count);
  params.bonds.resize(model.model.bond_count);

  draw_samples(draft, scene.seed);
  params.gravity = to_float(draft.drawn(plan.root)[keys_of<SceneKeys>().gravity]);
  for (const BodyPlan& body : plan.bodies) build_body(draft, body);
  for (const RobotPlan& robot : plan.robots) build_robot(draft, robot);
  for (const CharacterPlan& character : plan.characters) build_character(draft, character);
  for (const VehiclePlan& vehicle : plan.vehicles) build_vehicle(draft, vehicle);
  scatter_bodies(draft);
  for (const BodyPlan& body : plan.bodies) {
    if (body.destructible >= 0) build_destructible(draft, body);
  }
  build_deformables(draft);
  for (const JointPlan& joint : plan.joints) build_joint(draft, joint);
  for (const EventPlan& event : plan.events) build_event(draft, event);
  for (const SensorPlan& sensor : plan.sensors) build_sensor(draft, sensor);
  for (const QueryPlan& query : plan.queries) build_query(draft, query);
  for (const RigidInputPlan& input : plan.rigid_inputs) build_rigid_input(draft, input);
  build_plugins(draft);

  std::vector<std::int32_t>& assets = draft.episode.assets;
  std::ranges::sort(assets);
  assets.erase(std::unique(assets.begin(), assets.end()), assets.end());
  return std::move(draft.episode);
}

Episode draw_episode_or_fault(const Scene& scene, const SceneModel& model, std::int64_t episode) {
  try {
    return draw_episode(scene, model, episode);
  } catch (const InputError& error) {
    EpisodeDraft own{scene, model.model, *model.plan, model.sample_keys, episode};
    draw_samples(own, scene.seed);
    Episode placeholder = draw_first_possible_episode(scene, model);
    placeholder.fault = {error.cause, std::move(own.episode.samples)};
    return placeholder;
  }
}

}  // namespace kiln

#include "simulate/systems/deformable/plan/particle_sinks.h"

#include <fmt/core.h>

#include <map>

#include "simulate/scene/build_shape.h"
#include "simulate/systems/deformable/plan/particle_keys.h"

namespace kiln::deformable {
namespace {

struct SinkPlan : Instance {
  std::int32_t column = world_body;
};

struct FlowPlans {
  std::vector<SinkPlan> sinks;
  std::map<std::string, std::int32_t> emitter_columns;  ///< By the name of the set.
};

std::int32_t carrier_of(Planner& planner, const SampledEntry& given, TextKey body) {
  return given.has(body) ? planner.find_body(given[body], given.where(body)) : world_body;
}

void check_sink_shape(const SampledEntry& shape, const std::string& name) {
  const auto& keys = keys_of<ShapeKeys>();
  const auto type = shape.option<ShapeWord>(keys.type);
  if (type > ShapeWord::plane || type == ShapeWord::hull) {
    throw InputError(shape.where(), fmt::format("sink '{}' cannot have this shape", name),
                     "use a plane, box, sphere, capsule, cylinder, cone or ellipsoid");
  }
  if (shape[keys.margin] == 0) return;
  throw InputError(shape.where(keys.margin), fmt::format("sink '{}' cannot have a margin", name),
                   "give it a larger size");
}

}  // namespace

void plan_emitters_and_sinks(Planner& planner) {
  const auto& keys = keys_of<ParticleKeys>();
  for (const Solution solution : {Solution::substeps, Solution::grid}) {
    for (const DeformablePlan& set : plans_of(planner.plan, solution).all) {
      const SampledEntry given(*set.entry);
      if (!is_particles(set.rest_mesh->method) || !given.has(keys.emitter)) continue;
      const std::int32_t column =
          carrier_of(planner, given[keys.emitter], keys_of<EmitterKeys>().body);
      planner.plan.systems.get<FlowPlans>().emitter_columns[set.name] = column;
      if (solution == Solution::substeps && column != world_body)
        model_of(planner.model).carries_emitters = true;
    }
  }
  for (const Entry& entry : planner.root()[added_keys<RootKeys>().sinks]) {
    planner.plan.systems.get<FlowPlans>().sinks.push_back(
        {planner.add_instance(entry, "sinks." + entry.name),
         carrier_of(planner, SampledEntry(entry), keys_of<SinkKeys>().body)});
    DeformableModel& model = model_of(planner.model);
    if (model.sizes.particles.count > 0) ++model.sinks;
  }
}

std::int32_t emitter_column(const ScenePlan& plan, const DeformablePlan& set) {
  const auto& columns = plan.systems.get<FlowPlans>().emitter_columns;
  const auto found = columns.find(set.name);
  return found == columns.end() ? world_body : found->second;
}

Posed first_frame_of(const Params& params, std::int32_t column) {
  if (column == world_body) return Posed::identity();
  return {params.bodies[column].position, to_double(params.bodies[column].orientation)};
}

std::int32_t sink_count(const ScenePlan& plan) {
  return static_cast<std::int32_t>(plan.systems.get<FlowPlans>().sinks.size());
}

std::vector<Sink> build_sinks(const EpisodeDraft& draft) {
  const auto& keys = keys_of<SinkKeys>();
  std::vector<Sink> sinks;
  for (const SinkPlan& plan : draft.plan.systems.get<FlowPlans>().sinks) {
    const SampledEntry own = draft.sampled(plan);
    check_sink_shape(own[keys.shape], plan.entry->name);
    sinks.push_back({keys.pose.read(own), read_shape(own[keys.shape], -1), plan.column,
                     static_cast<std::uint32_t>(own[keys.mask])});
  }
  return sinks;
}

}  // namespace kiln::deformable

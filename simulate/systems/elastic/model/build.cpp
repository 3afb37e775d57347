#include "simulate/systems/elastic/model/build.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "simulate/scene/bodies.h"
#include "simulate/systems/deformable/plan/matter.h"
#include "simulate/systems/deformable/plan/particle_keys.h"
#include "simulate/systems/deformable/plan/solutions.h"

namespace kiln::elastic {
namespace {

using deformable::AttachmentPlan;
using deformable::ClothKeys;
using deformable::DeformablePlan;
using deformable::RodKeys;

const deformable::DeformablePlans& implicit_plans(const ScenePlan& plan) {
  return deformable::plans_of(plan, deformable::Solution::implicit);
}

std::int32_t checked_vertex(double vertex, const SampledEntry& own, const Key& key,
                            const DeformablePlan& plan) {
  const auto count = static_cast<double>(plan.rest_mesh->nodes.size());
  if (vertex < count && vertex == std::floor(vertex)) return static_cast<std::int32_t>(vertex);
  throw InputError(
      own.where(key),
      fmt::format("{} has no vertex {:g}",
                  deformable::deformable_label(plan.rest_mesh->method, plan.name), vertex),
      fmt::format("its vertices count from 0 to {:.0f}", count - 1));
}

/// Whether some episode's material may have a yield stress.
bool may_yield(const Planner& planner, const DeformablePlan& plan) {
  const Setting* material = plan.entry->find(keys_of<deformable::SoftBodyKeys>().matter.material);
  if (material == nullptr) return false;
  return std::ranges::any_of(material->outcomes(), [&](const Setting& outcome) {
    const Entry& entry =
        outcome.entries.empty()
            ? *planner.plan.materials[static_cast<std::size_t>(outcome.numbers[0].constant)].entry
            : outcome.entries.front();
    const Setting* stress = entry.find(added_keys<deformable::PlasticKeys>().yield_stress);
    // A recording's scene spells out the default, and its checkpoints must fit.
    return stress != nullptr && (stress->numbers.empty() || stress->numbers[0].constant != 0 ||
                                 stress->numbers[0].variable != nullptr);
  });
}

DeformableLayout lay_out(const Planner& planner, const DeformablePlan& plan) {
  const deformable::RestMesh& mesh = *plan.rest_mesh;
  const auto& keys = keys_of<ClothKeys>();
  const SampledEntry own(*plan.entry);
  DeformableLayout layout{.name = plan.name,
                          .group = deformable::deformable_group(mesh.method),
                          .kind = deformable::is_cloth(mesh.method) ? Kind::cloth
                                  : mesh.cells.empty()              ? Kind::rod
                                                                    : Kind::solid,
                          .mesh = plan.rest_mesh};
  layout.can_tear = own.has(keys.tear_strength);
  layout.records_stress = !own[keys_of<deformable::SoftBodyKeys>().record].empty();
  layout.can_yield = layout.kind == Kind::solid && may_yield(planner, plan);
  for (std::size_t i = 0; own.has(keys.seams) && i < own.setting(keys.seams).numbers.size();
       i += 2) {
    layout.seams.push_back(
        {checked_vertex(own.component(keys.seams, i), own, keys.seams, plan),
         checked_vertex(own.component(keys.seams, i + 1), own, keys.seams, plan)});
  }
  layout.surface =
      std::make_shared<const Surface>(make_surface(mesh, own.has(keys.grid), layout.seams));
  return layout;
}

/// The vertices that are clamped to each column: those named, and both ends of a held segment.
std::map<std::int32_t, std::vector<bool>> clamped_vertices(const EpisodeDraft& draft,
                                                           std::int32_t index, Deformable& out) {
  const DeformablePlan& plan = implicit_plans(draft.plan).all[index];
  const SampledEntry own = draft.sampled(plan);
  const auto& keys = keys_of<RodKeys>();
  std::map<std::int32_t, std::vector<bool>> held;
  std::map<std::int32_t, std::vector<bool>> clamped;
  const auto hold = [&](std::int32_t column, std::int32_t vertex, bool clamps) {
    held.try_emplace(column, out.nodes).first->second[vertex] = true;
    auto& marks = clamped.try_emplace(column, out.nodes).first->second;
    marks[vertex] = marks[vertex] || clamps;
  };
  for (const IntegersKey key : {keys.pin, keys.clamp}) {
    for (const int vertex : own.has(key) ? own[key] : std::vector<int>{}) {
      out.pinned[checked_vertex(vertex, own, key, plan)] = 1;
      hold(world_body, vertex, key.key == keys.clamp.key);
    }
  }
  for (const AttachmentPlan& tie : implicit_plans(draft.plan).attachments) {
    if (tie.deformable != index || tie.column < world_body) continue;
    for (const deformable::Embedding& place : tie.places) {
      if (place.weights[0] == 1) hold(tie.column, place.nodes[0], tie.clamps);
    }
  }
  for (auto& [column, marks] : clamped) {
    for (std::int32_t i = 1; i < out.nodes; ++i) {
      if (held[column][i - 1] && held[column][i]) marks[i - 1] = marks[i] = true;
    }
  }
  return clamped;
}

void add_rod(const EpisodeDraft& draft, const Given& given, EpisodeParams& params) {
  const auto index = static_cast<std::int32_t>(params.all.size()) - 1;
  Deformable& out = params.all.back();
  const auto clamped = clamped_vertices(draft, index, out);
  std::vector<bool> held(out.nodes);
  for (const auto& [column, marks] : clamped) {
    for (std::int32_t i = 0; i < out.nodes; ++i) held[i] = held[i] || marks[i];
  }
  build_rod(given, held, out);
  for (const auto& [column, marks] : clamped) {
    const Quatd frame =
        column < 0 ? Quatd::identity()
                   : normalized(to_double(draft.episode.params.bodies[column].orientation));
    for (std::int32_t segment = 0; segment + 1 < out.nodes; ++segment) {
      for (const std::int32_t vertex : {segment, segment + 1}) {
        if (!marks[vertex]) continue;
        params.clamps.push_back(
            {index, segment, column, conjugate(frame) * out.first_orientations[segment]});
      }
    }
  }
}

void add_deformable(EpisodeDraft& draft, EpisodeParams& params) {
  const DeformablePlan& plan = implicit_plans(draft.plan).all[params.all.size()];
  const ElasticModel& model = model_of(draft.model);
  const DeformableLayout& layout = model.layouts[params.all.size()];
  const deformable::MatterKeys& matter = deformable::matter_keys(layout.mesh->method);
  const deformable::ElasticKeys& elastic = deformable::elastic_keys(layout.mesh->method);
  const SampledEntry own = draft.sampled(plan);
  const Given given{layout, *layout.mesh, own, material_of(draft, own, matter.material)};
  ColliderParams surface;
  apply_material(given.material, surface);
  deformable::PlacedNodes placed = deformable::place_nodes(draft, plan);
  Deformable& out = params.all.emplace_back(
      Deformable{.kind = layout.kind,
                 .surface = layout.surface,
                 .nodes = static_cast<std::int32_t>(placed.masses.size()),
                 .masses = std::move(placed.masses),
                 .pinned = std::move(placed.pinned),
                 .first_positions = std::move(placed.positions),
                 .first_velocities = std::move(placed.velocities),
                 .scale = own[elastic.scale],
                 .feature_size = layout.mesh->feature_size * own[elastic.scale],
                 .rest_offset = deformable::rest_offset_of(own, *layout.mesh),
                 .static_friction = surface.static_friction,
                 .dynamic_friction = surface.dynamic_friction,
                 .damping = own[matter.damping],
                 .internal_damping = own[elastic.internal_damping],
                 .group = static_cast<std::uint32_t>(own[matter.group]),
                 .mask = static_cast<std::uint32_t>(own[matter.mask]),
                 .self_collides = own[elastic.self_collision]});
  for (std::int32_t node = 0; node < out.nodes; ++node) {
    if (!own.has(elastic.mass)) out.masses[node] *= layout.mesh->shortfall;
    out.mass += out.masses[node];
    out.rest.push_back(layout.mesh->at(node) * out.scale);
  }
  if (plan.asset >= 0) draft.episode.assets.push_back(plan.asset);
  if (layout.kind == Kind::cloth) build_cloth(given, draft.model.dt / model.substeps, out);
  if (layout.kind == Kind::solid) build_solid(given, out);
  if (layout.kind == Kind::rod) add_rod(draft, given, params);
  for (std::int32_t node = 0; node < out.nodes; ++node) {
    if (out.pinned[node] == 0) continue;
    out.first_velocities[node] = {};
    out.is_held = true;
  }
}

/// Adds the nodes of a place, and returns where it starts. Its float weights do not quite sum to 1.
Vec3d add_tied_nodes(const EpisodeParams& params, std::int32_t index,
                     const deformable::Embedding& place, double sign, Tie& tie) {
  const double sum =
      double{place.weights[0]} + place.weights[1] + place.weights[2] + place.weights[3];
  Vec3d position{};
  for (int k = 0; k < 4; ++k) {
    if (place.weights[k] == 0) continue;
    tie.nodes.push_back({index, place.nodes[k], sign * place.weights[k] / sum});
    position += params.all[index].first_positions[place.nodes[k]] * (place.weights[k] / sum);
  }
  return position;
}

void add_attachment(const EpisodeDraft& draft, const AttachmentPlan& plan, EpisodeParams& params) {
  const bool is_between = plan.column == deformable::Attachment::between_deformables;
  for (const deformable::Embedding& place : plan.places) {
    Tie tie{.column = is_between ? world_body : plan.column};
    const Vec3d start = add_tied_nodes(params, plan.deformable, place, 1, tie);
    if (is_between) {
      const Deformable& other = params.all[plan.other];
      const deformable::Embedding end =
          deformable::nearest_embedding(*model_of(draft.model).layouts[plan.other].mesh,
                                        std::span(other.first_positions).first(other.nodes), start);
      tie.first_gap = start - add_tied_nodes(params, plan.other, end, -1, tie);
    } else if (plan.column >= 0) {
      const BodyParams& body = draft.episode.params.bodies[plan.column];
      tie.anchor =
          untransform(Posed{body.position, normalized(to_double(body.orientation))}, start);
    } else {
      tie.anchor = start;
    }
    params.ties.push_back(std::move(tie));
  }
  if (!is_between) params.all[plan.deformable].is_held = true;
  if (plan.collides || plan.column == world_body) return;
  params.all[plan.deformable].excluded.push_back(is_between ? ~plan.other : plan.column);
  if (is_between) params.all[plan.other].excluded.push_back(~plan.deformable);
}

}  // namespace

void name_deformables(Planner& planner) {
  const auto& keys = added_keys<deformable::RootKeys>();
  const bool is_implicit = deformable::choose_solutions(planner, planner.root()).elastic ==
                           deformable::Solution::implicit;
  for (const auto& [key, kind] : {std::pair{keys.cloths, deformable::Method::xpbd},
                                  {keys.soft_bodies, deformable::Method::corotated},
                                  {keys.rods, deformable::Method::rod}}) {
    if (!is_implicit && kind != deformable::Method::rod) continue;
    for (const Entry& entry : planner.root()[key]) {
      const Copies copies(entry, deformable::matter_keys(kind).repeat);
      for (std::int32_t copy = 0; copy < copies.count(); ++copy)
        planner.model.deformable_names.push_back(copies.name(entry, copy));
    }
  }
}

void plan_elastic(Planner& planner) {
  constexpr double longest_substep = 1.0 / 120;
  const deformable::DeformablePlans& plans = implicit_plans(planner.plan);
  if (plans.all.empty()) return;
  if (planner.model.solver.type != SolverType::adaptive) {
    throw InputError(plans.all.front().entry->mark.location(), "rods need the solver auto",
                     "remove 'type' from 'solver'");
  }
  ElasticModel& model = model_of(planner.model);
  StateCounts& counts = model.counts;
  for (const DeformablePlan& plan : plans.all) {
    const bool is_copy = !model.layouts.empty() && model.layouts.back().mesh == plan.rest_mesh;
    DeformableLayout layout = is_copy ? model.layouts.back() : lay_out(planner, plan);
    layout.name = plan.name;
    layout.first = counts;
    const auto nodes = static_cast<std::int32_t>(layout.mesh->nodes.size());
    const auto cells = static_cast<std::int32_t>(group_tetrahedra(*layout.mesh).size());
    const std::int32_t segments = layout.kind == Kind::rod ? nodes - 1 : 0;
    counts = {counts.blocks + nodes + segments, counts.segments + segments,
              counts.edges + static_cast<std::int32_t>(layout.mesh->edges.size()),
              counts.cells + cells, counts.plastic_cells + (layout.can_yield ? cells : 0)};
    model.rows += 4 * static_cast<std::int32_t>(layout.surface->rest.size()) +
                  static_cast<std::int32_t>(layout.seams.size());
    model.layouts.push_back(std::move(layout));
  }
  for (const AttachmentPlan& plan : plans.attachments)
    model.rows += static_cast<std::int32_t>(plan.places.size());
  model.rows +=
      16 * min(planner.model.max_colliders, 256) + min(planner.model.axis_constraints, 4096);
  model.substeps = max(
      max(planner.model.solver.least_substeps, 2),
      static_cast<std::int32_t>(min(std::ceil(planner.model.dt / longest_substep - 1e-3), 1e6)));
  model.has_fluid = !deformable::plans_of(planner.plan, deformable::Solution::grid).all.empty();
  model.first_impact = planner.model.deformable_count;
  planner.model.deformable_count += static_cast<std::int32_t>(plans.all.size());
  planner.model.features.host_only = true;
}

void build_elastic(EpisodeDraft& draft) {
  const ElasticModel& model = model_of(draft.model);
  if (model.layouts.empty()) return;
  auto params = std::make_shared<EpisodeParams>();
  for (std::int32_t index = 0; index < std::ssize(model.layouts); ++index) {
    add_deformable(draft, *params);
    const std::vector<Vec3d>& positions = params->all.back().first_positions;
    for (const auto& [a, b] : model.layouts[index].seams) {
      if (a == b) continue;
      params->ties.push_back(
          {{{index, a, 1}, {index, b, -1}}, world_body, {}, positions[a] - positions[b]});
    }
  }
  for (const AttachmentPlan& plan : implicit_plans(draft.plan).attachments)
    add_attachment(draft, plan, *params);
  params_of(draft.episode.params) = std::move(params);
}

}  // namespace kiln::elastic

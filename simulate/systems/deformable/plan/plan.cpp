#include "simulate/systems/deformable/plan/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "simulate/scene/bodies.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/schema/scalar_text.h"
#include "simulate/systems/deformable/plan/particle_keys.h"
#include "simulate/systems/deformable/plan/solutions.h"

namespace kiln::deformable {
namespace {

std::int32_t deformable_asset(const Planner& planner, const SampledEntry& entry, Method kind) {
  const TextKey key = is_cloth(kind)       ? keys_of<ClothKeys>().asset
                      : is_particles(kind) ? keys_of<ParticleKeys>().asset
                                           : keys_of<SoftBodyKeys>().asset;
  if (!entry.has(key)) return -1;
  const AssetGroup& group = planner.plan.settings->asset_groups[entry.referent(key)];
  if (!group.is_sampled) return group.files.first;
  throw InputError(entry.where(key),
                   "a deformable cannot draw its asset, since its columns follow the mesh",
                   "give the asset one 'file'");
}

/// `kind` is any method of the entry's section.
RestMesh make_rest_mesh(Method kind, Solution solution, const SampledEntry& entry,
                        const Asset* asset) {
  try {
    if (is_cloth(kind))
      return cloth_rest_mesh(entry, asset != nullptr ? &asset->mesh : nullptr, solution);
    if (kind == Method::rod) return rod_rest_mesh(entry);
    return is_particles(kind) ? particle_rest_mesh(entry, asset)
                              : solid_rest_mesh(entry, asset, solution == Solution::implicit);
  } catch (const InputError& error) {
    if (error.where.line > 0) throw;
    const bool names_option = error.remedy.starts_with("use a size");
    throw InputError(entry.where(),
                     fmt::format("{}: {}", deformable_label(kind, entry.entry().name), error.cause),
                     names_option ? "as its resolution, " + error.remedy : error.remedy);
  }
}

void plan_deformable(Planner& planner, Method kind, Solution solution, const Entry& entry) {
  const MatterKeys& keys = matter_keys(kind);
  const SampledEntry given(entry);
  const std::int32_t asset = deformable_asset(planner, given, kind);
  const Copies copies(entry, keys.repeat);
  if (is_cloth(kind) && given.has(keys_of<ClothKeys>().grid) && copies.count() > 1) {
    // Building a large grid takes seconds.
    const std::vector<int> counts =
        given[keys_of<ClothKeys>().grid][keys_of<ClothGridKeys>().vertices];
    Planner::check_count(std::int64_t{counts[0]} * counts[1] * copies.count(), entry,
                         "vertices and particles");
  }
  const auto rest_mesh = std::make_shared<const RestMesh>(make_rest_mesh(
      kind, solution, given, asset < 0 ? nullptr : &stored_asset(planner.scene, asset)));
  std::int64_t points =
      copies.count() * (std::ssize(rest_mesh->nodes) + std::ssize(rest_mesh->embedded));
  for (const DeformablePlans& plans : planner.plan.systems.get<PlansBySolution>()) {
    for (const DeformablePlan& other : plans.all) {
      points += std::ssize(other.rest_mesh->nodes) + std::ssize(other.rest_mesh->embedded);
      if (other.entry->name != entry.name) continue;
      throw InputError(given.where(),
                       fmt::format("there is a {} already",
                                   deformable_label(other.rest_mesh->method, entry.name)),
                       "rename one, so that attachments can tell them apart");
    }
  }
  Planner::check_count(points, entry, "vertices and particles");
  planner.model.other_items +=
      copies.count() *
      static_cast<std::int32_t>(rest_mesh->nodes.size() + rest_mesh->embedded.size());
  for (std::int32_t copy = 0; copy < copies.count(); ++copy) {
    const std::string name = copies.name(entry, copy);
    DeformablePlan plan{planner.add_instance(entry, deformable_group(kind) + "." + name), name,
                        rest_mesh, asset};
    copies.place(copy, plan);
    plans_of(planner.plan, solution).all.push_back(std::move(plan));
  }
}

std::vector<Embedding> attached_places(const SampledEntry& given, const DeformablePlan& plan) {
  const auto& keys = keys_of<AttachmentKeys>();
  const RestMesh& rest_mesh = *plan.rest_mesh;
  const auto count = static_cast<std::int32_t>(rest_mesh.nodes.size());
  const std::string label = deformable_label(rest_mesh.method, plan.name);
  std::vector<Embedding> places;
  const auto add_node = [&](std::int32_t node) {
    places.push_back({{node, node, node, node}, {1}});
  };
  for (const int vertex : given.has(keys.vertices) ? given[keys.vertices] : std::vector<int>{}) {
    if (vertex >= count) {
      throw InputError(given.where(keys.vertices),
                       fmt::format("{} has no vertex {}", label, vertex),
                       fmt::format("its vertices count from 0 to {}", count - 1));
    }
    add_node(vertex);
  }
  if (given.has(keys.box)) {
    const Boundsd box = inflated(read_region(given[keys.box]), 1e-4 * rest_mesh.feature_size);
    for (std::int32_t node = 0; node < count; ++node) {
      if (contains(box, {rest_mesh.at(node), rest_mesh.at(node)})) add_node(node);
    }
  }
  if (given.has(keys.points) && !is_particles(rest_mesh.method)) {
    std::vector<Vec3d> rest(rest_mesh.nodes.size());
    for (std::int32_t node = 0; node < count; ++node) rest[node] = rest_mesh.at(node);
    for (const Vec3d& point : given.points(keys.points)) {
      places.push_back(nearest_embedding(rest_mesh, rest, point));
    }
  }
  if (!places.empty()) return places;
  throw InputError(given.where(),
                   fmt::format("attachment '{}' holds no place of {}", given.entry().name, label),
                   "give 'vertices', or a 'box' or 'points' in the deformable's own frame");
}

/// The plans that hold a deformable of this name, or null.
DeformablePlans* plans_with(Planner& planner, const std::string& name) {
  for (DeformablePlans& plans : planner.plan.systems.get<PlansBySolution>()) {
    if (std::ranges::count(plans.all, name, &DeformablePlan::name) > 0) return &plans;
  }
  return nullptr;
}

DeformablePlans& plans_of_attached(Planner& planner, const SampledEntry& given) {
  const auto& keys = keys_of<AttachmentKeys>();
  DeformablePlans* own = plans_with(planner, given[keys.deformable]);
  if (own == nullptr) {
    std::vector<std::string_view> names;
    for (const DeformablePlans& plans : planner.plan.systems.get<PlansBySolution>()) {
      for (const DeformablePlan& plan : plans.all) names.push_back(plan.name);
    }
    throw InputError(
        given.where(keys.deformable),
        fmt::format("there is no cloth, soft body, rod or particles '{}'", given[keys.deformable]),
        suggest_name(given[keys.deformable], names));
  }
  const DeformablePlans* other = plans_with(planner, given[keys.to]);
  if (other == nullptr || other == own) return *own;
  throw InputError(given.where(keys.to),
                   fmt::format("'{}' and '{}' are not solved together, so nothing can tie them",
                               given[keys.deformable], given[keys.to]),
                   "tie each to a body");
}

void plan_attachment(Planner& planner, const Entry& entry) {
  const auto& keys = keys_of<AttachmentKeys>();
  const SampledEntry given(entry);
  DeformablePlans& plans = plans_of_attached(planner, given);
  const auto index_of = [&](TextKey key) {
    return static_cast<std::int32_t>(
        std::ranges::find(plans.all, given[key], &DeformablePlan::name) - plans.all.begin());
  };
  AttachmentPlan plan{.deformable = index_of(keys.deformable),
                      .other = index_of(keys.to),
                      .collides = given[keys.collide],
                      .clamps = given[keys.clamp]};
  if (plan.clamps && (plans.all[plan.deformable].rest_mesh->method != Method::rod ||
                      plan.other < std::ssize(plans.all) || given.has(keys.points))) {
    throw InputError(given.where(keys.clamp),
                     "only a rod's vertices can be clamped, and only to a body or the world",
                     "remove 'clamp'");
  }
  plan.places = attached_places(given, plans.all[plan.deformable]);
  if (plan.other < std::ssize(plans.all)) {
    if (plan.other == plan.deformable || is_particles(plans.all[plan.other].rest_mesh->method)) {
      throw InputError(given.where(keys.to), "an attachment cannot end on itself or on particles",
                       "name another cloth or soft body, a body, or world");
    }
    if (std::ranges::count(planner.model.body_names, given[keys.to]) > 0) {
      throw InputError(given.where(keys.to),
                       fmt::format("'{}' names both a body and a deformable", given[keys.to]),
                       "rename one");
    }
    plan.column = Attachment::between_deformables;
  } else if (given[keys.to] != "world") {
    plan.column = planner.find_body(given[keys.to], given.where(keys.to));
  }
  std::int64_t places = std::ssize(plan.places);
  for (const AttachmentPlan& other : plans.attachments) places += std::ssize(other.places);
  Planner::check_count(places, entry, "attached places");
  plans.attachments.push_back(std::move(plan));
}

/// Fills the model of the deformables that take explicit sub-steps.
void plan_substepped(Planner& planner, const SampledEntry& root, const DeformablePlans& plans) {
  DeformableModel& model = model_of(planner.model);
  for (const DeformablePlan& plan : plans.all) {
    const RestMesh& mesh = *plan.rest_mesh;
    model.layouts.push_back({plan.name, deformable_group(mesh.method), mesh.surface, mesh.cells});
  }
  for (const AttachmentPlan& plan : plans.attachments) {
    model.sizes.attachments += static_cast<std::int32_t>(plan.places.size());
    if (plan.collides || plan.column == world_body) continue;
    if (plan.column >= 0) {
      model.exclusions.push_back({plan.deformable, plan.column});
      continue;
    }
    model.exclusions.push_back({plan.deformable, ~plan.other});
    model.exclusions.push_back({plan.other, ~plan.deformable});
  }
  lay_out_deformables(plans.all, model);
  planner.model.features.couples_substeps = true;
  planner.model.deformable_count = model.sizes.count;
  choose_substeps(planner, root[keys_of<SceneKeys>().solver]);
}

}  // namespace

const MatterKeys& matter_keys(Method method) {
  if (is_cloth(method)) return keys_of<ClothKeys>().matter;
  if (method == Method::rod) return keys_of<RodKeys>().matter;
  return is_particles(method) ? keys_of<ParticleKeys>().matter : keys_of<SoftBodyKeys>().matter;
}

const ElasticKeys& elastic_keys(Method method) {
  if (method == Method::rod) return keys_of<RodKeys>().elastic;
  return is_cloth(method) ? keys_of<ClothKeys>().elastic : keys_of<SoftBodyKeys>().elastic;
}

std::string deformable_group(Method method) {
  if (is_cloth(method)) return "cloths";
  if (method == Method::rod) return "rods";
  return is_particles(method) ? "particles" : "soft_bodies";
}

std::string deformable_label(Method method, const std::string& name) {
  if (is_cloth(method)) return fmt::format("cloth '{}'", name);
  if (method == Method::rod) return fmt::format("rod '{}'", name);
  return fmt::format("{} '{}'", is_particles(method) ? "particle set" : "soft body", name);
}

Boundsd read_region(const SampledEntry& region) {
  return {region[keys_of<RegionKeys>().min], region[keys_of<RegionKeys>().max]};
}

void plan_deformables(Planner& planner, const SampledEntry& root) {
  const auto& keys = added_keys<RootKeys>();
  const Solutions chosen = choose_solutions(planner, root);
  warn_of_solutions(planner, root);
  for (const auto& [key, kind, solution] : {std::tuple{keys.cloths, Method::xpbd, chosen.elastic},
                                            {keys.soft_bodies, Method::corotated, chosen.elastic},
                                            {keys.particles, Method::fluid, chosen.particles},
                                            {keys.rods, Method::rod, Solution::implicit}}) {
    for (const Entry& entry : root[key]) {
      plan_deformable(planner, kind, solution, entry);
      planner.model.features.has_deformables = true;
    }
  }
  for (const Entry& entry : root[keys.attachments]) plan_attachment(planner, entry);
  if (!plans_of(planner.plan).all.empty()) plan_substepped(planner, root, plans_of(planner.plan));
}

}  // namespace kiln::deformable

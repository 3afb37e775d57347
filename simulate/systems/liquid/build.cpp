#include "simulate/systems/liquid/build.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/union_find.h"
#include "simulate/geometry/shape_bounds.h"
#include "simulate/scene/bodies.h"
#include "simulate/systems/deformable/plan/particle_keys.h"
#include "simulate/systems/deformable/plan/particle_overlap.h"
#include "simulate/systems/deformable/plan/particle_sinks.h"
#include "simulate/systems/elastic/model/model.h"

namespace kiln::liquid {
namespace {

using deformable::DeformablePlan;
using deformable::ParticleKeys;

const std::vector<DeformablePlan>& liquid_plans(const ScenePlan& plan) {
  return deformable::plans_of(plan, deformable::Solution::grid).all;
}

SetParams read_set(const EpisodeDraft& draft, const DeformablePlan& plan, Range particles) {
  const auto& keys = keys_of<ParticleKeys>();
  const SampledEntry own = draft.sampled(plan);
  const double spacing = plan.rest_mesh->feature_size;
  const SetParams set{
      .particles = particles,
      .group = static_cast<std::uint32_t>(own[keys.matter.group]),
      .mask = static_cast<std::uint32_t>(own[keys.matter.mask]),
      .carrier = deformable::emitter_column(draft.plan, plan),
      .spacing = spacing,
      .rest_offset = own.has(keys.matter.rest_offset) ? own[keys.matter.rest_offset] : spacing / 2,
      .density = material_of(draft, own, keys.matter.material)[keys_of<MaterialKeys>().density],
      .viscosity = own[keys.viscosity],
      .cohesion = own[keys.cohesion],
      .tension = own[keys.surface_tension],
      .damping = own[keys.matter.damping],
      .nozzle_time = own.has(keys.emitter)
                         ? 2 * spacing / own[keys.emitter][keys_of<deformable::EmitterKeys>().speed]
                         : 0};
  const double mass = set.density * set.volume();
  if (mass > 1e-18 && mass < 1e18) return set;
  throw InputError(own.where(),
                   fmt::format("particle set '{}' has a node of {:g} kg, which cannot be simulated",
                               plan.name, mass),
                   "check its size and density: lengths are in metres");
}

void place_particles(const EpisodeDraft& draft, const DeformablePlan& plan, SetParams& set,
                     LiquidEpisodeParams& sampled) {
  const auto& keys = keys_of<ParticleKeys>();
  const SampledEntry own = draft.sampled(plan);
  const deformable::RestMesh& mesh = *plan.rest_mesh;
  const Posed pose = keys.matter.pose.read(own);
  Vec3d velocity = own[keys.matter.velocity];
  const Vec3d spin = own[keys.matter.angular_velocity];
  if (own.has(keys.emitter)) {
    const double speed = own[keys.emitter][keys_of<deformable::EmitterKeys>().speed];
    velocity += rotate(pose.orientation, {0, 0, speed});
  }
  const Posed carrier = deformable::first_frame_of(draft.episode.params, set.carrier);
  Vec3d lowest = Boundsd::empty().low;
  for (std::int32_t i = 0; i < set.particles.count; ++i) {
    const Vec3d arm = rotate(pose.orientation, mesh.at(i));
    const Birth& birth = sampled.births.emplace_back(
        Birth{mesh.births.empty() ? present_at_start : mesh.births[i],
              pose.position + plan.shift + arm, to_float(velocity + cross(spin, arm))});
    Particle& particle =
        sampled.first_states.emplace_back(Particle{.position = transform(carrier, birth.position)});
    lowest = min(lowest, particle.position);
    if (birth.time != present_at_start) continue;
    particle.velocity = birth.velocity;
    particle.gradient = to_float(skew(spin));
    particle.life = Life::alive;
  }
  set.corner = lowest - Vec3d{1, 1, 1} * (set.spacing / 2);
}

/// Sets that meet share a grid, and so a velocity. All of them must then meet each other.
void form_pools(const EpisodeDraft& draft, std::vector<SetParams>& sets) {
  std::vector<std::int32_t> kinds;  // The first set of each group and mask.
  for (std::int32_t i = 0; i < count_of(sets); ++i) {
    const auto found = std::ranges::find_if(kinds, [&](std::int32_t first) {
      return sets[first].group == sets[i].group && sets[first].mask == sets[i].mask;
    });
    sets[i].filter = static_cast<std::int32_t>(found - kinds.begin());
    if (found == kinds.end()) kinds.push_back(i);
    if (sets[i].filter < 64) continue;
    throw InputError(draft.sampled(liquid_plans(draft.plan)[i]).where(),
                     "fluids have more than 64 different pairs of group and mask",
                     "give some of them the same");
  }
  DisjointSets pools(sets.size());
  for (std::int32_t i = 0; i < count_of(sets); ++i) {
    for (const std::int32_t first : kinds) {
      if (groups_collide(sets[i], sets[first])) pools.join(i, first);
    }
  }
  for (std::int32_t i = 0; i < count_of(sets); ++i) {
    sets[i].pool = pools.find(i);
    for (const std::int32_t first : kinds) {
      if (first == i || pools.find(first) != sets[i].pool || groups_collide(sets[i], sets[first]))
        continue;
      const std::vector<DeformablePlan>& plans = liquid_plans(draft.plan);
      throw InputError(draft.sampled(plans[i]).where(),
                       fmt::format("fluids '{}' and '{}' pass through each other, but both meet a "
                                   "third, so they cannot share its pressure",
                                   plans[first].name, plans[i].name),
                       "let them meet by 'group' and 'mask', or give all three 'method: pbf'");
    }
  }
}

template <class Overlaps>
void leave_out_where(const SetParams& set, const Overlaps& overlaps, LiquidEpisodeParams& sampled) {
  for (std::int32_t i = set.particles.first; i < set.particles.end(); ++i) {
    Particle& particle = sampled.first_states[i];
    if (particle.life != Life::alive ||
        !overlaps(particle.position, deformable::least_clearance * set.rest_offset))
      continue;
    particle = {.position = particle.position, .life = Life::removed};
    sampled.births[i].time = left_out;
  }
}

void leave_out_in_deformables(const EpisodeDraft& draft, LiquidEpisodeParams& sampled) {
  const auto& params = elastic::params_of(draft.episode.params);
  for (std::size_t i = 0; params != nullptr && i < params->all.size(); ++i) {
    const elastic::Deformable& own = params->all[i];
    if (own.kind == elastic::Kind::rod) continue;
    std::vector<Vec3d> points;
    elastic::place_points(*own.surface, own.first_positions.data(), points);
    Mesh mesh{.triangles = elastic::model_of(draft.model).layouts[i].mesh->surface};
    for (const Vec3d& point : points) mesh.vertices.push_back(to_float(point - points[0]));
    const deformable::SurfaceOverlap overlaps(std::move(mesh), points[0],
                                              own.kind == elastic::Kind::solid);
    for (const SetParams& set : sampled.sets) {
      if (groups_collide(set, own)) leave_out_where(set, overlaps, sampled);
    }
  }
}

void leave_out_overlapping(const EpisodeDraft& draft, LiquidEpisodeParams& sampled) {
  leave_out_in_deformables(draft, sampled);
  for (const ColliderParams& collider : draft.episode.params.colliders) {
    if (collider.trigger) continue;
    const deformable::ColliderOverlap overlaps(draft, collider);
    for (const SetParams& set : sampled.sets) {
      if (groups_collide(set, collider)) leave_out_where(set, overlaps, sampled);
    }
  }
  const double coarsest = std::ranges::max(sampled.sets, {}, &SetParams::spacing).spacing;
  for (std::int32_t first = 0; first + 1 < count_of(sampled.sets); ++first) {
    const SetParams& set = sampled.sets[first];
    deformable::ParticleOverlap earlier(set.spacing, coarsest);
    for (std::int32_t i = set.particles.first; i < set.particles.end(); ++i) {
      if (sampled.first_states[i].life == Life::alive)
        earlier.add(sampled.first_states[i].position);
    }
    for (const SetParams& later : std::span(sampled.sets).subspan(first + 1)) {
      if (later.pool == set.pool) leave_out_where(later, earlier, sampled);
    }
  }
}

Displacement displacement_of(const EpisodeDraft& draft, const BodyParams& body) {
  if (body.type != BodyType::dynamic) return {};
  const GeometryView geometry = draft.model.geometry.view();
  Displacement own{};
  Boundsf box = Boundsf::empty();
  for (std::int32_t i = body.colliders.first; i < body.colliders.end(); ++i) {
    const ColliderParams& collider = draft.episode.params.colliders[i];
    if (collider.trigger) continue;
    const ShapeMass mass = shape_mass(geometry, collider.shape);
    own.volume += mass.volume;
    own.centroid += to_double(transform(collider.pose, to_float(mass.center))) * mass.volume;
    const Boundsf part = shape_bounds(geometry, collider.shape, collider.pose.orientation);
    box =
        merged(box, Boundsf{part.low + collider.pose.position, part.high + collider.pose.position});
  }
  if (!(own.volume > 0)) return {};
  return {own.volume, own.centroid / own.volume - to_double(body.center_of_mass),
          to_double(box.size())};
}

}  // namespace

void plan_liquids(Planner& planner) {
  double finest = 1e300;
  double coarsest = 0;
  for (const DeformablePlan& plan : liquid_plans(planner.plan)) {
    finest = min(finest, plan.rest_mesh->feature_size);
    coarsest = max(coarsest, plan.rest_mesh->feature_size);
    if (coarsest > 2.001 * finest) {
      throw InputError(SampledEntry(*plan.entry).where(keys_of<ParticleKeys>().spacing),
                       fmt::format("particles have spacings of {:g} and {:g} m", finest, coarsest),
                       "keep them within a factor of 2");
    }
    LiquidModel& model = planner.model.systems.get<LiquidModel>();
    model.names.push_back(plan.name);
    model.particles.push_back({model.sizes.particles, count_of(plan.rest_mesh->nodes)});
    model.sizes = {count_of(model.names), model.particles.back().end(),
                   deformable::sink_count(planner.plan)};
    planner.model.features.host_only = true;
  }
}

void build_liquids(EpisodeDraft& draft) {
  const std::vector<DeformablePlan>& plans = liquid_plans(draft.plan);
  if (plans.empty()) return;
  const LiquidModel& model = draft.model.systems.get<LiquidModel>();
  LiquidEpisodeParams& sampled = draft.episode.params.systems.get<LiquidEpisodeParams>();
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (plans[i].asset >= 0) draft.episode.assets.push_back(plans[i].asset);
    sampled.sets.push_back(read_set(draft, plans[i], model.particles[i]));
    place_particles(draft, plans[i], sampled.sets.back(), sampled);
  }
  form_pools(draft, sampled.sets);
  leave_out_overlapping(draft, sampled);
  sampled.sinks = deformable::build_sinks(draft);
  for (const BodyParams& body : draft.episode.params.bodies)
    sampled.displacements.push_back(displacement_of(draft, body));
}

void warn_of_buried_sets(const LiquidEpisodeParams& sampled, SceneModel& built) {
  for (std::size_t i = 0; i < sampled.sets.size(); ++i) {
    const Range own = sampled.sets[i].particles;
    const auto births = std::span(sampled.births).subspan(own.first, own.count);
    if (std::ranges::count(births, left_out, &Birth::time) == own.count)
      built.warnings.push_back(deformable::buried_particles_warning(liquid_plans(*built.plan)[i]));
  }
}

}  // namespace kiln::liquid

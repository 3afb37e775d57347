// One episode's nodes and attachments.
#include <cassert>
#include <cmath>
#include <set>

#include "simulate/systems/deformable/plan/matter.h"
#include "simulate/systems/deformable/plan/particle_keys.h"
#include "simulate/systems/deformable/plan/particle_overlap.h"
#include "simulate/systems/deformable/plan/particle_properties.h"
#include "simulate/systems/deformable/plan/particle_sinks.h"
#include "simulate/systems/deformable/plan/properties.h"

namespace kiln::deformable {
namespace {

/// A particle appears at the start of a sub-step, as far along as it would have come by then.
void schedule_births(const SampledEntry& own, const RestMesh& rest_mesh, const Quatd& orientation,
                     double h, std::span<NodeState> states, std::span<NodeParams> nodes,
                     ParticleParams& params) {
  const double speed = own[keys_of<ParticleKeys>().emitter][keys_of<EmitterKeys>().speed];
  const Vec3d jet_velocity = rotate(orientation, {0, 0, speed});
  params.emit_velocity = to_float(jet_velocity + own[keys_of<ParticleKeys>().matter.velocity]);
  params.nozzle_substeps =
      static_cast<std::int32_t>(min(2 * rest_mesh.feature_size / (speed * h), 1e9));
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const double substep = min(std::ceil(rest_mesh.births[node] / h), 1e18);
    nodes[node].birth = static_cast<std::int64_t>(substep);
    states[node].position += jet_velocity * max(substep * h - rest_mesh.births[node], 0.0);
    states[node].velocity += to_float(jet_velocity);
  }
}

void build_deformable(EpisodeDraft& draft, std::int32_t owner, double h) {
  const DeformablePlan& plan = plans_of(draft.plan).all[owner];
  const RestMesh& rest_mesh = *plan.rest_mesh;
  const MatterKeys& keys = matter_keys(rest_mesh.method);
  const SampledEntry own = draft.sampled(plan);
  const Properties properties(draft, plan);
  DeformableEpisodeParams& sampled = params_of(draft.episode.params);
  sampled.all.push_back(properties.params(h, owner));
  if (plan.asset >= 0) draft.episode.assets.push_back(plan.asset);

  const Range range = model_of(draft.model).all[owner].nodes;
  const auto states = std::span(sampled.first_states).subspan(range.first, range.count);
  const auto nodes = std::span(sampled.nodes).subspan(range.first, range.count);
  const PlacedNodes placed = place_nodes(draft, plan);
  for (std::int32_t node = 0; node < range.count; ++node) {
    const bool is_free = placed.pinned[node] == 0;
    states[node] = {placed.positions[node], is_free ? to_float(placed.velocities[node]) : Vec3f{},
                    0};
    nodes[node] = {static_cast<float>(placed.masses[node]),
                   is_free ? static_cast<float>(1 / placed.masses[node]) : 0, -1};
  }
  if (!rest_mesh.births.empty())
    schedule_births(own, rest_mesh, keys.pose.read(own).orientation, h, states, nodes,
                    sampled.all.back().particles);
  if (!model_of(draft.model).carries_emitters) return;
  const std::int32_t column = emitter_column(draft.plan, plan);
  const Posed frame = first_frame_of(draft.episode.params, column);
  sampled.emitter_carriers.push_back({frame, column});
  // Velocities stay in the carrier's frame until the particle is born.
  for (NodeState& state : states) state.position = transform(frame, state.position);
}

void add_attached_nodes(Attachment& attachment, const Embedding& place, std::int32_t first,
                        float sign) {
  assert(attachment.count + 4 <= std::ssize(attachment.nodes));
  for (int k = 0; k < 4; ++k) {
    if (place.weights[k] == 0) continue;
    attachment.nodes[attachment.count] = first + place.nodes[k];
    attachment.weights[attachment.count++] = sign * place.weights[k];
  }
}

void build_attachment(EpisodeDraft& draft, const AttachmentPlan& plan) {
  Params& params = draft.episode.params;
  const std::vector<NodeState>& states = params_of(params).first_states;
  const std::vector<Deformable>& all = model_of(draft.model).all;
  std::vector<Vec3d> others;
  if (plan.column == Attachment::between_deformables) {
    const Range nodes = all[plan.other].nodes;
    for (std::int32_t node = nodes.first; node < nodes.end(); ++node)
      others.push_back(states[node].position);
  }
  for (const Embedding& place : plan.places) {
    Attachment attachment{.column = plan.column};
    add_attached_nodes(attachment, place, all[plan.deformable].nodes.first, 1);
    const Vec3d first = attachment.anchor = states[attachment.nodes[0]].position;
    for (int k = 1; k < attachment.count; ++k) {
      attachment.anchor += (states[attachment.nodes[k]].position - first) * attachment.weights[k];
    }
    if (plan.column >= 0) {
      const BodyParams& body = params.bodies[plan.column];
      attachment.anchor =
          untransform(Posed{body.position, to_double(body.orientation)}, attachment.anchor);
    } else if (!others.empty()) {
      const RestMesh& other = *plans_of(draft.plan).all[plan.other].rest_mesh;
      add_attached_nodes(attachment, nearest_embedding(other, others, attachment.anchor),
                         all[plan.other].nodes.first, -1);
    }
    params_of(params).attachments.push_back(attachment);
  }
}

DeformableSpace deformable_space(const DeformableEpisodeParams& sampled,
                                 const DeformablePlans& plans) {
  Boundsd box = Boundsd::empty();
  double lightest = 1e300;
  for (std::size_t node = 0; node < sampled.nodes.size(); ++node) {
    if (sampled.nodes[node].mass == 0) continue;
    box = merged(box, sampled.first_states[node].position);
    lightest = min(lightest, double{sampled.nodes[node].mass});
  }
  std::set<std::pair<std::uint32_t, std::uint32_t>> filters;
  bool filters_particles = false;
  for (std::size_t owner = 0; owner < sampled.all.size(); ++owner) {
    if (!is_particles(plans.all[owner].rest_mesh->method)) continue;
    const DeformableParams& own = sampled.all[owner];
    for (const auto& [group, mask] : filters)
      filters_particles = filters_particles || (own.group & mask) == 0 || (group & own.mask) == 0;
    filters.emplace(own.group, own.mask);
  }
  return {box.center(), 0x1p36 / lightest, static_cast<float>(particle_kernel_radius(plans)),
          filters_particles};
}

}  // namespace

void build_deformables(EpisodeDraft& draft) {
  if (plans_of(draft.plan).all.empty()) return;
  const DeformablePlans& plans = plans_of(draft.plan);
  const DeformableSizes& n = model_of(draft.model).sizes;
  DeformableEpisodeParams& sampled = params_of(draft.episode.params);
  sampled.nodes.assign(n.nodes, {0, 0, never_born});
  sampled.first_states.resize(n.nodes);
  for (std::int32_t owner = 0; owner < n.count; ++owner) {
    build_deformable(draft, owner, draft.model.dt / draft.model.solver.substeps);
  }
  sampled.space = deformable_space(sampled, plans);
  if (model_of(draft.model).sinks > 0) sampled.sinks = build_sinks(draft);
  if (n.particles.count > 0) remove_overlapping_particles(draft);
  for (const AttachmentPlan& attachment : plans.attachments) build_attachment(draft, attachment);
}

}  // namespace kiln::deformable

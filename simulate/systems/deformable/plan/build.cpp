// One episode's nodes and attachments.
#include <fmt/core.h>

#include <cassert>
#include <cmath>

#include "simulate/systems/deformable/plan/particle_keys.h"
#include "simulate/systems/deformable/plan/particle_overlap.h"
#include "simulate/systems/deformable/plan/particle_properties.h"
#include "simulate/systems/deformable/plan/properties.h"

namespace kiln::deformable {
namespace {

void pin_nodes(const SampledEntry& own, const DeformablePlan& plan,
               std::span<const NodeState> states, std::span<NodeParams> nodes) {
  const Method method = plan.rest_mesh->method;
  const auto& keys = keys_of<ClothKeys>();
  for (const int vertex : own.has(keys.pin) ? own[keys.pin] : std::vector<int>{}) {
    if (vertex >= std::ssize(nodes)) {
      throw InputError(own.where(keys.pin),
                       fmt::format("cloth '{}' has no vertex {}", plan.name, vertex),
                       fmt::format("its vertices count from 0 to {}", nodes.size() - 1));
    }
    nodes[vertex].inverse_mass = 0;
  }
  const SectionKey key = is_cloth(method) ? keys.pin_box : keys_of<SoftBodyKeys>().pin;
  if (!own.has(key)) return;
  const Boundsd box = inflated(read_region(own[key]), 1e-4 * plan.rest_mesh->feature_size);
  Boundsd all = Boundsd::empty();
  bool found = false;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const Vec3d place = states[node].position - plan.shift;
    all = merged(all, place);
    if (!contains(box, {place, place})) continue;
    nodes[node].inverse_mass = 0;
    found = true;
  }
  if (found) return;
  throw InputError(
      own.where(key),
      fmt::format("no vertex of {} starts in its pin", deformable_label(method, plan.name)),
      fmt::format("the box is in the world frame, where it spans [{:.4g}, {:.4g}, {:.4g}] to "
                  "[{:.4g}, {:.4g}, {:.4g}]",
                  all.low.x, all.low.y, all.low.z, all.high.x, all.high.y, all.high.z));
}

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
  const Posed pose = keys.pose.read(own);
  const Vec3d stretch =
      is_particles(rest_mesh.method)
          ? Vec3d{1, 1, 1}
          : own[elastic_keys(rest_mesh.method).prestretch] * sampled.all.back().scale;
  const Vec3d velocity = own[keys.velocity];
  const Vec3d spin = own[keys.angular_velocity];
  const double density = properties.node_density();
  for (std::int32_t node = 0; node < range.count; ++node) {
    const Vec3d arm = rotate(pose.orientation, scaled(rest_mesh.at(node), stretch));
    const double mass = density * rest_mesh.measures[node];
    if (!(mass > 1e-18 && mass < 1e18)) {
      throw InputError(own.where(),
                       fmt::format("{} has a node of {:g} kg, which cannot be simulated",
                                   deformable_label(rest_mesh.method, plan.name), mass),
                       "check its size and density: lengths are in metres");
    }
    states[node] = {pose.position + plan.shift + arm, to_float(velocity + cross(spin, arm)), 0};
    nodes[node] = {static_cast<float>(mass), static_cast<float>(1 / mass), -1};
  }
  if (!rest_mesh.births.empty())
    schedule_births(own, rest_mesh, pose.orientation, h, states, nodes,
                    sampled.all.back().particles);
  if (!is_particles(rest_mesh.method)) pin_nodes(own, plan, states, nodes);
  for (std::int32_t node = 0; node < range.count; ++node) {
    if (nodes[node].inverse_mass == 0) states[node].velocity = {};
  }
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
  return {box.center(), 0x1p36 / lightest, static_cast<float>(particle_kernel_radius(plans))};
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
  if (n.particles.count > 0) remove_overlapping_particles(draft);
  for (const AttachmentPlan& attachment : plans.attachments) build_attachment(draft, attachment);
}

}  // namespace kiln::deformable

#include "simulate/systems/deformable/plan/properties.h"

#include <cmath>

#include "cook/mass.h"
#include "core/elementary.h"
#include "simulate/scene/bodies.h"
#include "simulate/systems/deformable/plan/matter.h"
#include "simulate/systems/deformable/plan/particle_properties.h"

namespace kiln::deformable {
namespace {

/// The sub-step is chosen for this Poisson's ratio at most. A solid then changes its volume by a
/// hundredth of its strain.
constexpr double highest_planned_poisson = 0.495;
/// An episode may be this much stiffer than those that the sub-step was chosen for.
constexpr double stiffness_headroom = 1.25;

}  // namespace

Properties::Properties(const EpisodeDraft& draft, const DeformablePlan& plan)
    : draft_(draft),
      plan_(plan),
      rest_mesh_(*plan.rest_mesh),
      own_(draft.sampled(plan)),
      material_(material_of(draft, own_, matter_keys(rest_mesh_.method).material)),
      density_(node_density(own_, material_, rest_mesh_)) {
  if (is_particles(rest_mesh_.method)) return;
  const ElasticKeys& keys = elastic_keys(rest_mesh_.method);
  scale_ = own_[keys.scale];
  if (is_cloth(rest_mesh_.method)) {
    read_cloth();
  } else {
    read_solid();
  }
  density_ /= scale_ * scale_ * (is_cloth(rest_mesh_.method) ? 1 : scale_);
}

void Properties::read_cloth() {
  const auto& keys = keys_of<ClothKeys>();
  const auto& material = keys_of<MaterialKeys>();
  const double thickness = own_[keys.thickness];
  const double poisson = material_[material.poisson];
  const double modulus =
      thickness * (material_.has(material.young) ? material_[material.young] : default_young);
  bending_ = cloth_bending(own_, material_);
  mu_ = modulus / (2 * (1 + poisson));
  lambda_ = requested_lambda_ = modulus * poisson / (1 - poisson * poisson);
  const bool is_elastic = rest_mesh_.method <= Method::implicit ||
                          (rest_mesh_.method == Method::xpbd && material_.has(material.young));
  if (!is_elastic) return;
  // So that a strip with both diagonals stretches by its load over the modulus.
  const double shear = rest_mesh_.eigenvalues.edges[1] > 0 ? keys.shear_of(own_) : 0;
  edge_stiffness_[0] = modulus * (1 + shear) / (1 + 2 * shear);
  edge_stiffness_[1] = edge_stiffness_[0] * shear;
  edge_stiffness_[2] = bending_ / (scale_ * scale_);
}

void Properties::read_solid() {
  const SolidModuli moduli = solid_moduli(material_);
  const double poisson = moduli.poisson;
  mu_ = moduli.young / (2 * (1 + poisson));
  const auto lambda_at = [&](double most) {
    return 2 * mu_ * min(poisson, most) / (1 - 2 * min(poisson, most));
  };
  lambda_ = lambda_at(highest_planned_poisson);
  requested_lambda_ = lambda_at(0.49999);
}

double Properties::edge_eigenvalue() const {
  double sum = 0;
  for (int kind = 0; kind < 3; ++kind)
    sum += edge_stiffness_[kind] * rest_mesh_.eigenvalues.edges[kind];
  return sum / (density_ * scale_ * scale_);
}

double Properties::explicit_eigenvalue(double lambda) const {
  const EigenvalueBounds& eigenvalues = rest_mesh_.eigenvalues;
  const double elements = mu_ * eigenvalues.mu + max(lambda, 0.0) * eigenvalues.lambda +
                          bending_ * eigenvalues.bending / (scale_ * scale_);
  const bool springs_count = rest_mesh_.method < Method::implicit;
  return elements / (density_ * scale_ * scale_) + (springs_count ? edge_eigenvalue() : 0);
}

/// The most that frequency times sub-step may be. With its lookahead, semi-implicit Euler is stable
/// up to 1.83 and forward Euler up to 1.41.
double Properties::frequency_limit() const {
  return rest_mesh_.method == Method::forward_euler ? 1.1 : 1.45;
}

double Properties::longest_substep() const {
  // XPBD is stable at any step, but softer than asked unless it follows the edges this closely.
  constexpr double projected_limit = 0.5;
  if (is_particles(rest_mesh_.method)) return ParticleProperties(draft_, plan_).longest_substep();
  const double longest = frequency_limit() / sqrt(explicit_eigenvalue(lambda_) + 1e-30);
  if (rest_mesh_.method != Method::xpbd) return longest;
  return min(longest, projected_limit / sqrt(edge_eigenvalue() + 1e-30));
}

double Properties::contact_substep() const {
  return is_cloth(rest_mesh_.method) ? 1.0 / 1920 : 1.0 / 960;
}

std::int32_t Properties::implicit_iterations(double h) const {
  return static_cast<std::int32_t>(min(std::ceil(4 * sqrt(1 + h * h * edge_eigenvalue())), 1000.0));
}

double Properties::softening(double h) const {
  const double most = stiffness_headroom * frequency_limit() * frequency_limit() / (h * h);
  return min(most / (explicit_eigenvalue(lambda_) + 1e-30), 1.0);
}

void Properties::set_elastic(DeformableParams& params, double h) const {
  const double kept = softening(h);
  // Any stability margin that the sub-step leaves is used to raise lambda.
  const double spare =
      frequency_limit() * frequency_limit() / (h * h) - explicit_eigenvalue(lambda_);
  const double more =
      max(spare, 0.0) * density_ * scale_ * scale_ / (rest_mesh_.eigenvalues.lambda + 1e-30);
  params.mu = static_cast<float>(mu_ * kept);
  params.lambda = static_cast<float>(min(requested_lambda_, lambda_ + more) * kept);
  params.bending = static_cast<float>(bending_ * kept);
  params.lookahead =
      static_cast<float>(h * (rest_mesh_.method == Method::forward_euler ? 1.5 : 0.1));
  params.inner_decay = static_cast<float>(
      exp(-min(own_[elastic_keys(rest_mesh_.method).internal_damping] * draft_.model.dt, 50.0)));
}

void Properties::set_cloth(DeformableParams& params, double h) const {
  const auto& keys = keys_of<ClothKeys>();
  const double kept = rest_mesh_.method < Method::implicit ? softening(h) : 1;
  for (int kind = 0; kind < 3; ++kind) {
    params.edge_stiffness[kind] = static_cast<float>(min(edge_stiffness_[kind] * kept, 1e20));
  }
  params.edge_share[0] = own_.single(keys.stiffness);
  params.edge_share[1] = params.edge_share[0] * static_cast<float>(keys.shear_of(own_));
  const double root = 1 + sqrt(1 + h * h * edge_eigenvalue());
  params.step_size = static_cast<float>(4 / (root * root));
  params.momentum = static_cast<float>((root - 2) * (root - 2) / (root * root));
  params.areal_density = static_cast<float>(density_);
  if (own_.has(keys.wind)) {
    params.wind = to_float(own_[keys.wind]);
    params.air_drag = static_cast<float>(0.5 * plate_drag_coefficient * own_[keys.air_density]);
  }
  if (!own_.has(keys.pressure)) return;
  params.pressure = own_.single(keys.pressure);
  params.volume =
      static_cast<float>(mass_properties(Mesh{rest_mesh_.nodes, rest_mesh_.surface}).volume *
                         scale_ * scale_ * scale_);
}

DeformableParams Properties::params(double h, std::int32_t owner) const {
  const MatterKeys& keys = matter_keys(rest_mesh_.method);
  const bool is_particle_set = is_particles(rest_mesh_.method);
  const double feature_size = rest_mesh_.feature_size * scale_;
  const double offset = rest_offset_of(own_, rest_mesh_);
  const double verlet_skin = own_.has(keys.contact_offset)
                                 ? own_[keys.contact_offset] - offset
                                 : (is_particle_set ? 0.3 : 0.18) * feature_size;
  if (!(verlet_skin > 0)) {
    throw InputError(own_.where(keys.contact_offset), "contact_offset is not above rest_offset",
                     "raise it, or leave it out");
  }
  ColliderParams surface{.static_friction = 0, .dynamic_friction = 0};
  if (rest_mesh_.method != Method::fluid) apply_material(material_, surface);
  DeformableParams params{.scale = static_cast<float>(scale_),
                          .rest_offset = static_cast<float>(offset),
                          .verlet_skin = static_cast<float>(verlet_skin),
                          .static_friction = surface.static_friction,
                          .dynamic_friction = surface.dynamic_friction,
                          .group = static_cast<std::uint32_t>(own_[keys.group]),
                          .mask = static_cast<std::uint32_t>(own_[keys.mask]),
                          .decay = damping_decay(own_.single(keys.damping), static_cast<float>(h)),
                          .inner_decay = 1,
                          .orientation = to_float(keys.pose.read(own_).orientation)};
  if (is_particle_set) {
    params.particles = ParticleProperties(draft_, plan_).params(h, owner);
  } else {
    set_elastic(params, h);
  }
  if (is_cloth(rest_mesh_.method)) set_cloth(params, h);
  return params;
}

}  // namespace kiln::deformable

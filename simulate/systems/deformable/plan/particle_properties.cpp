#include "simulate/systems/deformable/plan/particle_properties.h"

#include "simulate/scene/bodies.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/systems/deformable/data/particle_kernel.h"
#include "simulate/systems/deformable/plan/particle_keys.h"

namespace kiln::deformable {
namespace {

/// The speed of sound over that of the fastest flow. A water column then compresses by under 1%.
constexpr double sound_over_flow = 10;
/// The largest share of its velocity relative to its neighbours that viscosity takes in a sub-step.
constexpr double most_smoothing = 0.4;

double expected_speed(const EpisodeDraft& draft, const RestMesh& rest_mesh,
                      const SampledEntry& own) {
  constexpr double least_speed = 3;  // m/s
  const auto& keys = keys_of<ParticleKeys>();
  if (own.has(keys.max_speed)) return own[keys.max_speed];
  const Vec3d gravity = unrotate(keys.matter.pose.read(own).orientation,
                                 draft.sampled(draft.plan.root)[keys_of<SceneKeys>().gravity]);
  Boundsd box = Boundsd::empty();
  for (const Vec3f& node : rest_mesh.nodes) box = merged(box, to_double(node));
  double launch = length(own[keys.matter.velocity]) +
                  length(own[keys.matter.angular_velocity]) * length(box.size()) / 2;
  if (own.has(keys.emitter)) launch += own[keys.emitter][keys_of<EmitterKeys>().speed];
  return max(sqrt(launch * launch + 2 * dot(abs(gravity), box.size())), least_speed);
}

}  // namespace

double particle_kernel_radius(const DeformablePlans& plans) {
  double coarsest = 0;
  for (const DeformablePlan& plan : plans.all) {
    if (is_particles(plan.rest_mesh->method))
      coarsest = max(coarsest, plan.rest_mesh->feature_size);
  }
  return kernel_spacings * coarsest;
}

ParticleProperties::ParticleProperties(const EpisodeDraft& draft, const DeformablePlan& plan)
    : rest_mesh_(*plan.rest_mesh),
      own_(draft.sampled(plan)),
      material_(material_of(draft, own_, keys_of<ParticleKeys>().matter.material)),
      radius_(particle_kernel_radius(plans_of(draft.plan))),
      density_(material_[keys_of<MaterialKeys>().density]),
      speed_(expected_speed(draft, rest_mesh_, own_)) {
  constexpr int reach = 4;
  const double spacing = rest_mesh_.feature_size;
  const auto unit = static_cast<float>(spacing / radius_);
  for (int index = 0; index < 9 * 9 * 9; ++index) {
    const Vec3<int> cell{index % 9 - reach, index / 9 % 9 - reach, index / 81 - reach};
    const KernelSample<float> kernel(static_cast<float>(dot(cell, cell)), unit);
    const double gradient = 20 * kernel.slope * kernel.q / radius_;
    sums_.kernel += kernel.value();
    if (cell.x > 0) sums_.behind_boundary += kernel.value();
    if (dot(cell, cell) > 0) sums_.slope += kernel.slope;
    sums_.squared_gradient += gradient * gradient;
    sums_.moment += kernel.slope * cell.x * cell.x * spacing * spacing;
  }
}

/// Jacobi under-relaxation of the density projection. Grains take less, to allow for their shear.
double ParticleProperties::relaxation() const {
  return rest_mesh_.method == Method::granular ? 0.25 : 0.4;
}

double ParticleProperties::kinematic_viscosity() const {
  return rest_mesh_.method == Method::granular ? 0
                                               : own_[keys_of<ParticleKeys>().viscosity] / density_;
}

double ParticleProperties::longest_substep() const {
  const double sound = sound_over_flow * speed_;
  const double acoustic_limit = sqrt(relaxation() / sums_.squared_gradient) * sums_.kernel / sound;
  const double viscous_limit =
      most_smoothing * sums_.moment / (2 * sums_.slope * kinematic_viscosity() + 1e-30);
  const double spacing = rest_mesh_.feature_size;
  const double tension = own_[keys_of<ParticleKeys>().surface_tension];
  const double capillary_limit =
      0.1 * sqrt(density_ * spacing * spacing * spacing / (tension + 1e-30));
  return min(min(acoustic_limit, viscous_limit), capillary_limit);
}

ParticleParams ParticleProperties::params(double h, std::int32_t owner) const {
  const auto& keys = keys_of<ParticleKeys>();
  const bool granular = rest_mesh_.method == Method::granular;
  const double spacing = rest_mesh_.feature_size;
  const double volume = spacing * spacing * spacing;
  const double mass = density_ * volume;
  // Artificial viscosity, without which the noise of rearranging particles would never decay.
  const double least_viscosity = (granular ? 0.015 : 0.01) * speed_ * spacing;
  const double smoothing = min(2 * max(kinematic_viscosity(), least_viscosity) * h / sums_.moment,
                               1.25 * most_smoothing / sums_.slope);
  const double pascals = sums_.moment / (volume * h * h);
  const double tension = min(own_[keys.surface_tension] * h * h, 0.0125 * mass);
  const bool has_core = granular || own_[keys.cohesion] > 0 || tension > 0;
  const double friction = material_[keys_of<MaterialKeys>().friction];
  const auto single = [](double x) { return static_cast<float>(x); };
  return {.traits = {single(mass * smoothing * h), single(tension * spacing * spacing),
                     single(has_core ? 0.15 * mass : 0), single(owner)},
          .spacing = single(spacing),
          .share = single(1 / sums_.kernel),
          .boundary_share = single(sums_.behind_boundary / sums_.kernel),
          .slopes = single(sums_.squared_gradient / (sums_.kernel * sums_.kernel)),
          .moment = single(sums_.moment),
          .relaxation = single(relaxation()),
          .cohesion = single(own_[keys.cohesion] / pascals),
          .pascals = single(pascals),
          .yield_slope = single(friction / sqrt(1 + friction * friction)),
          .boundary_drag = single(min(2 * kinematic_viscosity() * h / (spacing * spacing), 1.0))};
}

}  // namespace kiln::deformable

// From the physical quantities of particles to the coefficients of fluid_kernels.h.
#pragma once

#include "simulate/systems/deformable/plan/plan.h"

namespace kiln::deformable {

double particle_kernel_radius(const DeformablePlans& plans);

class ParticleProperties {
 public:
  ParticleProperties(const EpisodeDraft& draft, const DeformablePlan& plan);

  /// With a longer sub-step, particles are more compressible and less viscous than asked [s].
  double longest_substep() const;
  ParticleParams params(double h, std::int32_t owner) const;

 private:
  /// Kernel sums over the neighbours of a particle in a cubic lattice.
  struct LatticeSums {
    double kernel = 0, behind_boundary = 0, slope = 0, squared_gradient = 0, moment = 0;
  };

  double relaxation() const;
  double kinematic_viscosity() const;

  const RestMesh& rest_mesh_;
  SampledEntry own_, material_;
  double radius_, density_, speed_;
  LatticeSums sums_;
};

}  // namespace kiln::deformable

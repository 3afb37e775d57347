// From the physical quantities of particles to the coefficients of flow_kernels.h.
#pragma once

#include "simulate/deformable/plan.h"

namespace kiln {

double particle_kernel_radius(const DeformablePlans& plans);

class ParticleProperties {
 public:
  ParticleProperties(const EpisodeDraft& draft, const DeformablePlan& plan);

  /// With a longer one, they are more compressible and less viscous than asked [s].
  double longest_substep() const;
  ParticleParams params(double h, std::int32_t owner) const;

 private:
  /// Over the neighbours of a particle in a cubic lattice.
  struct LatticeSums {
    double kernel = 0, behind_wall = 0, slope = 0, squared_gradient = 0, moment = 0;
  };

  double relaxation() const;
  double kinematic_viscosity() const;

  const Fabric& fabric_;
  Drawn own_, material_;
  double radius_, density_, speed_;
  LatticeSums sums_;
};

}  // namespace kiln

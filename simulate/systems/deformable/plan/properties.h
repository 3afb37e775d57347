// A deformable's mass, stiffness and stable sub-step, from one episode's sampled values.
#pragma once

#include "simulate/systems/deformable/plan/plan.h"

namespace kiln::deformable {

class Properties {
 public:
  Properties(const EpisodeDraft& draft, const DeformablePlan& plan);

  /// The longest sub-step that resolves its stiffness. With a longer one it is made softer [s].
  double longest_substep() const;
  /// The longest sub-step for accurate contacts and inextensible edges [s].
  double contact_substep() const;
  /// How many iterations solve an `implicit` cloth.
  std::int32_t implicit_iterations(double h) const;
  /// The share of its stiffness that it keeps with the sub-step `h`.
  double softening(double h) const;
  DeformableParams params(double h, std::int32_t owner) const;

 private:
  void read_cloth();
  void read_solid();
  /// Bounds on the squared angular frequency of the explicit forces, and of the edges [1/s^2].
  double explicit_eigenvalue(double lambda) const;
  double edge_eigenvalue() const;
  double frequency_limit() const;
  void set_elastic(DeformableParams& params, double h) const;
  void set_cloth(DeformableParams& params, double h) const;

  const EpisodeDraft& draft_;
  const DeformablePlan& plan_;
  const RestMesh& rest_mesh_;
  SampledEntry own_, material_;
  double scale_ = 1;
  double density_ = 0;  ///< [kg/m^3], or for a cloth [kg/m^2].
  double edge_stiffness_[3] = {};
  double bending_ = 0, mu_ = 0;
  double lambda_ = 0;            ///< Lame's first parameter, capped for the choice of sub-step.
  double requested_lambda_ = 0;  ///< Lame's first parameter at the material's Poisson's ratio.
};

}  // namespace kiln::deformable

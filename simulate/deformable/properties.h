// What one episode's draws make of a deformable: its mass, its stiffness, and the sub-step it
// needs.
#pragma once

#include "simulate/deformable/plan.h"

namespace kiln {

class Properties {
 public:
  Properties(const EpisodeDraft& draft, const DeformablePlan& plan);

  /// Of a node, for each unit of its measure at scale 1.
  double node_density() const;
  /// The longest sub-step that follows its stiffness. With a longer one it is made softer [s].
  double longest_substep() const;
  /// The longest that is good for its contacts, and for rigid edges [s].
  double contact_substep() const;
  /// How many iterations solve an `implicit` cloth.
  std::int32_t implicit_iterations(double h) const;
  /// The share of its stiffness that it keeps with that sub-step.
  double softening(double h) const;
  DeformableParams params(double h, std::int32_t owner) const;

 private:
  void read_cloth();
  void read_solid();
  /// Squared frequencies of what acts explicitly, and of the edges.
  double explicit_rate(double lambda) const;
  double edge_rate() const;
  double frequency_limit() const;
  void set_elastic(DeformableParams& params, double h) const;
  void set_cloth(DeformableParams& params, double h) const;

  const EpisodeDraft& draft_;
  const DeformablePlan& plan_;
  const Fabric& fabric_;
  Drawn own_, material_;
  double scale_ = 1;
  double density_ = 0;  ///< For a cloth, of its area.
  double edge_stiffness_[3] = {};
  double bending_ = 0, mu_ = 0;
  double lambda_ = 0;        ///< Up to what the sub-step is chosen for.
  double whole_lambda_ = 0;  ///< As Poisson's ratio asks.
};

}  // namespace kiln

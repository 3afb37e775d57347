// Mass splitting for contacts and attachments, which are all solved at once (Jacobi).
//
//   inverse effective mass = sum_k b_k^2 w_k N_k / n_k,    dx_k = b_k w_k lambda
//
// b_k is node k's weight in the constraint (its Jacobian), w_k its inverse mass [1/kg], n_k this
// constraint's split weight on it and N_k the sum over all constraints. lambda is an impulse times
// the sub-step [kg m]. Momentum is conserved, and a node with one contact is solved exactly.
// Tonge et al. 2012, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation".
#pragma once

#include "simulate/compute/fixed_point.h"
#include "simulate/systems/deformable/stages/env_nodes.h"

namespace kiln::deformable {

inline constexpr double shift_unit = 0x1p-44;  // m

/// A weighted sum of nodes. `Nodes` calls `visit(node, weight)` for each.
template <class Nodes>
struct Stencil {
  const EnvNodes& e;
  Nodes for_nodes;
  float priority;  ///< A deeper contact gets more of each node's mass.

  KILN_INLINE std::int32_t split_weight(float weight) const {
    return static_cast<std::int32_t>(min(abs(weight) * priority * 0x1p12F, 0x1p18F)) + 1;
  }

  KILN_INLINE void add_split_weight() const {
    for_nodes([&](std::int32_t node, float weight) {
      atomic_add(e.node(e.w.node_corrections, node).split_total, split_weight(weight));
    });
    atomic_set(e.w.node_counters[NodeCounter::touching], 1);
  }

  /// After mass splitting [1/kg].
  KILN_INLINE float inverse_effective_mass() const {
    float sum = 0;
    for_nodes([&](std::int32_t node, float weight) {
      const auto total = static_cast<std::uint32_t>(e.node(e.w.node_corrections, node).split_total);
      sum += weight * weight * e.node(e.w.node_displacements, node).extra *
             static_cast<float>(total) / static_cast<float>(split_weight(weight));
    });
    return sum;
  }

  KILN_INLINE Vec3f sum(Span<NodeVector<float>> array) const {
    Quad total = 0.0F;
    for_nodes([&](std::int32_t node, float weight) {
      total = total + quad_of(e.node(array, node)) * weight;
    });
    return collide::first_three(total);
  }

  /// The displacement in this sub-step [m].
  KILN_INLINE Vec3f motion() const {
    Quad total = 0.0F;
    for_nodes([&](std::int32_t node, float weight) {
      total = total + (quad_of(e.node(e.w.node_displacements, node)) -
                       quad_of(e.node(e.w.node_starts, node))) *
                          weight;
    });
    return collide::first_three(total);
  }

  /// `impulse` is an impulse times the sub-step [kg m].
  KILN_INLINE void add_impulse(const Vec3f& impulse) const {
    for_nodes([&](std::int32_t node, float weight) {
      const double units = weight * e.node(e.w.node_displacements, node).extra * (1 / shift_unit);
      if (units == 0) return;
      NodeCorrection& sum = e.node(e.w.node_corrections, node);
      add_fixed(sum.shift[0], impulse.x * units);
      add_fixed(sum.shift[1], impulse.y * units);
      add_fixed(sum.shift[2], impulse.z * units);
    });
  }
};

template <class Nodes>
KILN_INLINE Stencil<Nodes> stencil(const EnvNodes& e, Nodes for_nodes, float priority = 1) {
  return {e, for_nodes, priority};
}

/// The share of its rest offset that a contact may keep as initial penetration. It fades at the
/// start of an episode, so that a deformable laid exactly on a surface does not jump.
KILN_INLINE float allowed_penetration_share(const EnvNodes& e) {
  constexpr float fading_time = 0.05F;  // s
  return max(1 - static_cast<float>(e.episode_substep() + 1) * (e.w.settings.h / fading_time),
             0.0F);
}

/// A contact stops all its `closing` [m], but depenetrates no faster than rigid contacts do.
KILN_INLINE float depth_to_remove(float depth, float closing, float h) {
  return min(depth, closing + max_depenetration_speed * h);
}

/// Coulomb's law: the share of `sticking`, the impulse that would stop the slip, that acts.
KILN_INLINE float coulomb_share(float sticking, float normal_impulse, float static_friction,
                                float dynamic_friction) {
  return sticking <= static_friction * normal_impulse
             ? 1
             : dynamic_friction * normal_impulse / sticking;
}

}  // namespace kiln::deformable

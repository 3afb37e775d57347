// How a contact or an attachment moves its nodes. All act at once, so each node's mass is split
// among those that share it, by weight: Tonge et al. 2012, "Mass Splitting for Jitter-Free Parallel
// Rigid Body Simulation". That keeps momentum, and a node with one contact is solved exactly.
#pragma once

#include "simulate/backend/fixed_point.h"
#include "simulate/deformable/env_nodes.h"

namespace kiln {

inline constexpr double shift_unit = 0x1p-44;  // m

/// A weighted sum of nodes. `Nodes` calls `visit(node, weight)` for each.
template <class Nodes>
struct Stencil {
  const EnvNodes& e;
  Nodes for_nodes;
  float urgency;  ///< A contact that needs more gets more of each node's mass.

  KILN_INLINE std::int32_t claim(float weight) const {
    return static_cast<std::int32_t>(min(abs(weight) * urgency * 0x1p12F, 0x1p18F)) + 1;
  }

  KILN_INLINE void add_load() const {
    for_nodes([&](std::int32_t node, float weight) {
      atomic_add(e.node(e.w.node_pushes, node).load, claim(weight));
    });
    atomic_set(e.w.counters[Counter::touching], 1);
  }

  /// Its inverse mass once split [1/kg].
  KILN_INLINE float mobility() const {
    float sum = 0;
    for_nodes([&](std::int32_t node, float weight) {
      const auto load = static_cast<std::uint32_t>(e.node(e.w.node_pushes, node).load);
      sum += weight * weight * e.node(e.w.node_travels, node).extra * static_cast<float>(load) /
             static_cast<float>(claim(weight));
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

  /// In this sub-step.
  KILN_INLINE Vec3f motion() const {
    Quad total = 0.0F;
    for_nodes([&](std::int32_t node, float weight) {
      total = total +
              (quad_of(e.node(e.w.node_travels, node)) - quad_of(e.node(e.w.node_starts, node))) *
                  weight;
    });
    return collide::first_three(total);
  }

  /// An impulse times the sub-step [kg m].
  KILN_INLINE void push(const Vec3f& impulse) const {
    for_nodes([&](std::int32_t node, float weight) {
      const double units = weight * e.node(e.w.node_travels, node).extra * (1 / shift_unit);
      if (units == 0) return;
      NodePush& sum = e.node(e.w.node_pushes, node);
      add_fixed(sum.shift[0], impulse.x * units);
      add_fixed(sum.shift[1], impulse.y * units);
      add_fixed(sum.shift[2], impulse.z * units);
    });
  }
};

template <class Nodes>
KILN_INLINE Stencil<Nodes> stencil(const EnvNodes& e, Nodes for_nodes, float urgency = 1) {
  return {e, for_nodes, urgency};
}

/// The share of its offset that a contact may still overlap by. It fades at the start of an
/// episode, so that a thing laid exactly on another does not jump.
KILN_INLINE float excusable_share(const EnvNodes& e) {
  constexpr float fading_time = 0.05F;  // s
  return max(1 - static_cast<float>(e.episode_substep() + 1) * (e.w.settings.h / fading_time),
             0.0F);
}

/// A contact stops all its `closing` in a sub-step, but pushes out no faster than rigid ones do.
KILN_INLINE float depth_to_remove(float depth, float closing, float h) {
  return min(depth, closing + max_push_out_speed * h);
}

/// Coulomb's law on impulses: the share of `sticking` that acts.
KILN_INLINE float grip_share(float sticking, float load, float static_friction,
                             float dynamic_friction) {
  return sticking <= static_friction * load ? 1 : dynamic_friction * load / sticking;
}

}  // namespace kiln

// Time integration of nodes over one sub-step h [s].
//
//   predict:  v' = decay v + h g + w sum(impulses),   x* = x + h v'   (`forward_euler`: x + h v)
//   update:   v' += (x' - x*) / h,                    once constraints have moved x* to x'
//
// w is the inverse mass [1/kg]. Each node gathers its elements' impulses [N s] in a fixed order.
// Macklin et al. 2019, "Small Steps in Physics Simulation".
#pragma once

#include "simulate/systems/deformable/stages/env_nodes.h"

namespace kiln::deformable {

KILN_INLINE Quad sum_impulses(const EnvNodes& e, Range corners) {
  const NodeVector<float>* impulses = e.w.corner_impulses.data + e.env * e.n.impulse_slots;
  Quad sum = 0.0F;
  for (std::int32_t i = corners.first; i < corners.end(); ++i) {
    sum = sum + quad_of(impulses[e.w.deformables.corners[i]]);
  }
  return sum;
}

/// Applies forces, and predicts each node's unconstrained position.
struct PredictNodes {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.nodes);
    if (!e.running()) return;
    const std::int32_t owner = w.deformables.owners[e.index / block_lanes];
    const bool forward = w.deformables.all[owner].method == Method::forward_euler;
    const Quad h = w.settings.h;
    const Quad fall = collide::to_quad(w.envs[e.env].gravity) * h;
    const Quad decay = e.params(owner).decay;
    const Range* forces = &w.deformables.forces[e.index];
    NodeVector<float>* displacements = &w.node_displacements[item];
    NodeVector<float>* velocities = &w.node_velocities[item];
    NodeVector<float>* starts = &w.node_starts[item];
    NodeVector<float>* predictions = &w.node_predictions[item];
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      const Quad start = quad_of(displacements[lane]);
      if (start[3] == 0) continue;
      const Quad before = quad_of(velocities[lane]);
      Quad velocity = before * decay + fall;
      if (forces[lane].count > 0) velocity = velocity + sum_impulses(e, forces[lane]) * start[3];
      const Quad end = start + (forward ? before : velocity) * h;
      set_quad(starts[lane], start);
      set_quad(velocities[lane], velocity);
      set_quad(predictions[lane], end);
      set_quad(displacements[lane], end);
    }
  }
};

/// Adds the constraints' position corrections to the velocities.
struct UpdateNodeVelocities {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.nodes);
    if (!e.running()) return;
    const Quad rate = 1 / w.settings.h;
    const Quad lookahead = e.params(w.deformables.owners[e.index / block_lanes]).lookahead;
    const NodeVector<float>* displacements = &w.node_displacements[item];
    const NodeVector<float>* predictions = &w.node_predictions[item];
    NodeVector<float>* velocities = &w.node_velocities[item];
    NodeVector<float>* lookaheads = e.n.impulse_slots > 0 ? &w.node_lookaheads[item] : nullptr;
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      const Quad end = quad_of(displacements[lane]);
      const Quad velocity = quad_of(velocities[lane]) + (end - quad_of(predictions[lane])) * rate;
      set_quad(velocities[lane], velocity);
      if (lookaheads != nullptr) set_quad(lookaheads[lane], end + velocity * lookahead);
    }
  }
};

/// One iteration of `jacobi`, or of `implicit`: backward Euler's x = prediction + h w impulse(x),
/// by Polyak's heavy ball. It needs no dot product, and every iterate has the right momentum.
struct RelaxSpringNodes {
  std::int32_t iteration;

  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.particles.first);
    const std::int32_t owner = w.deformables.owners[e.index / block_lanes];
    const Deformable& cloth = w.deformables.all[owner];
    const bool implicit = cloth.method == Method::implicit;
    if (!e.running() || iteration >= cloth.iterations) return;
    if (!implicit && cloth.method != Method::jacobi) return;
    const DeformableParams& params = e.params(owner);
    for (std::int32_t node = e.index; node < e.index + lane_count<F>; ++node) {
      const Quad now = quad_of(e.node(w.node_displacements, node));
      Quad change = sum_impulses(e, w.deformables.springs[node]) * (now[3] * w.settings.h);
      if (implicit) {
        NodeVector<float>& previous = e.node(w.node_lookaheads, node);
        change = (change + (quad_of(e.node(w.node_predictions, node)) - now)) * params.step_size;
        if (iteration > 0) change = change + (now - quad_of(previous)) * params.momentum;
        set_quad(previous, now);
      }
      set_quad(e.node(w.node_displacements, node), now + change);
    }
  }
};

}  // namespace kiln::deformable

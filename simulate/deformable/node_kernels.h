// The motion of nodes through a sub-step. Each takes its elements' impulses in a fixed order.
#pragma once

#include "simulate/deformable/env_nodes.h"

namespace kiln {

KILN_INLINE Quad sum_pushes(const EnvNodes& e, Range corners) {
  const NodeVector<float>* pushes = e.w.corner_pushes.data + e.env * e.n.pushes;
  Quad sum = 0.0F;
  for (std::int32_t i = corners.first; i < corners.end(); ++i) {
    sum = sum + quad_of(pushes[e.w.deformables.corners[i]]);
  }
  return sum;
}

/// Applies forces, and moves each node as if nothing held it.
struct PredictNodes {
  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.sizes.deformables.nodes);
    if (!e.running()) return;
    const std::int32_t owner = w.deformables.owners[e.index / block_lanes];
    const bool forward = w.deformables.all[owner].method == Method::forward_euler;
    const Quad h = w.settings.h;
    const Quad fall = collide::to_quad(w.envs[e.env].gravity) * h;
    const Quad decay = e.params(owner).decay;
    const Range* forces = &w.deformables.forces[e.index];
    NodeVector<float>* travels = &w.node_travels[item];
    NodeVector<float>* velocities = &w.node_velocities[item];
    NodeVector<float>* starts = &w.node_starts[item];
    NodeVector<float>* predictions = &w.node_predictions[item];
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      const Quad start = quad_of(travels[lane]);
      if (start[3] == 0) continue;
      const Quad before = quad_of(velocities[lane]);
      Quad velocity = before * decay + fall;
      if (forces[lane].count > 0) velocity = velocity + sum_pushes(e, forces[lane]) * start[3];
      const Quad end = start + (forward ? before : velocity) * h;
      set_quad(starts[lane], start);
      set_quad(velocities[lane], velocity);
      set_quad(predictions[lane], end);
      set_quad(travels[lane], end);
    }
  }
};

/// Turns what constraints did to a node's position into velocity.
struct SettleNodes {
  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.sizes.deformables.nodes);
    if (!e.running()) return;
    const Quad rate = 1 / w.settings.h;
    const Quad lookahead = e.params(w.deformables.owners[e.index / block_lanes]).lookahead;
    const NodeVector<float>* travels = &w.node_travels[item];
    const NodeVector<float>* predictions = &w.node_predictions[item];
    NodeVector<float>* velocities = &w.node_velocities[item];
    NodeVector<float>* probes = e.n.pushes > 0 ? &w.node_probes[item] : nullptr;
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      const Quad end = quad_of(travels[lane]);
      const Quad velocity = quad_of(velocities[lane]) + (end - quad_of(predictions[lane])) * rate;
      set_quad(velocities[lane], velocity);
      if (probes != nullptr) set_quad(probes[lane], end + velocity * lookahead);
    }
  }
};

/// One iteration of `jacobi`, or of `implicit`: backward Euler's x = prediction + h w impulse(x),
/// by Polyak's heavy ball. It needs no dot product, and every iterate has the right momentum.
struct RelaxSpringNodes {
  std::int32_t iteration;

  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.sizes.deformables.particles.first);
    const std::int32_t owner = w.deformables.owners[e.index / block_lanes];
    const Deformable& cloth = w.deformables.all[owner];
    const bool implicit = cloth.method == Method::implicit;
    if (!e.running() || iteration >= cloth.iterations) return;
    if (!implicit && cloth.method != Method::jacobi) return;
    const DeformableParams& params = e.params(owner);
    for (std::int32_t node = e.index; node < e.index + lane_count<F>; ++node) {
      const Quad now = quad_of(e.node(w.node_travels, node));
      Quad change = sum_pushes(e, w.deformables.springs[node]) * (now[3] * w.settings.h);
      if (implicit) {
        NodeVector<float>& former = e.node(w.node_probes, node);
        change = (change + (quad_of(e.node(w.node_predictions, node)) - now)) * params.step_size;
        if (iteration > 0) change = change + (now - quad_of(former)) * params.momentum;
        set_quad(former, now);
      }
      set_quad(e.node(w.node_travels, node), now + change);
    }
  }
};

}  // namespace kiln

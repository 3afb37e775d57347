// One env's share of the deformables' arrays.
#pragma once

#include "simulate/arrays.h"
#include "simulate/collide/quad.h"

namespace kiln {

using collide::Quad;

KILN_INLINE Quad quad_of(const NodeVector<float>& v) { return collide::load_quad(&v); }
KILN_INLINE void set_quad(NodeVector<float>& v, Quad quad) { collide::store_quad(&v, quad); }

struct EnvNodes {
  const Arrays& w;
  const DeformableSizes& n;
  std::int32_t env;
  std::int32_t index;  ///< Of the stage's item, within the env.

  /// For a stage with `each` items for every env.
  KILN_INLINE EnvNodes(const Arrays& arrays, std::int32_t item, std::int32_t each)
      : w(arrays),
        n(arrays.sizes.deformables),
        env(arrays.sizes.env_of(item, each)),
        index(item - env * each) {}

  KILN_INLINE bool running() const { return w.envs[env].running != 0; }
  KILN_INLINE const DeformableParams& params(std::int32_t owner) const {
    return w.deformable_params[env * n.count + owner];
  }
  KILN_INLINE const DeformableSpace& space() const { return w.deformable_spaces[env]; }
  KILN_INLINE Searches& searches() const { return w.searches[env]; }
  KILN_INLINE std::int64_t episode_substep() const {
    return w.envs[env].step * w.settings.substeps + w.counters[Counter::substep];
  }

  template <class T>
  KILN_INLINE T& node(Span<T> array, std::int32_t at) const {
    return array[env * n.nodes + at];
  }
  template <class T>
  KILN_INLINE T& point(Span<T> array, std::int32_t at) const {
    return array[env * n.points + at];
  }
  KILN_INLINE Feeler& feeler(std::int32_t at) const { return w.feelers[env * n.feelers() + at]; }
  KILN_INLINE Wall& wall(std::int32_t feeler, int k) const {
    return w.walls[(env * n.feelers() + feeler) * max_walls + k];
  }

  /// Whether a point collides in this sub-step.
  KILN_INLINE bool is_present(std::int32_t at) const {
    return w.deformables.exposed[at] != 0 &&
           (at < n.particles.first || at >= n.nodes || node(w.node_travels, at).extra > 0);
  }

  /// Calls `visit(node, weight)` for the nodes that carry a point.
  template <class Visit>
  KILN_INLINE void for_nodes_of(std::int32_t at, float weight, Visit visit) const {
    if (at < n.nodes) {
      visit(at, weight);
      return;
    }
    const Embedding& embedding = w.deformables.embeddings[at - n.nodes];
    for (int k = 0; k < 4; ++k) visit(embedding.nodes[k], weight * embedding.weights[k]);
  }

  /// A point's value of something that nodes have.
  KILN_INLINE Quad blend(Span<NodeVector<float>> array, std::int32_t at) const {
    if (at < n.nodes) return quad_of(node(array, at));
    Quad sum = 0.0F;
    for_nodes_of(at, 1, [&](std::int32_t own, float weight) {
      sum = sum + quad_of(node(array, own)) * weight;
    });
    return sum;
  }

  /// Where a point began the step.
  KILN_INLINE Vec3d origin(std::int32_t at) const {
    if (at < n.nodes) return node(w.nodes, at).position;
    // The weights are float, and do not quite sum to 1.
    const Vec3d first = node(w.nodes, w.deformables.embeddings[at - n.nodes].nodes[0]).position;
    Vec3d sum = first;
    for_nodes_of(at, 1, [&](std::int32_t own, float weight) {
      sum += (node(w.nodes, own).position - first) * weight;
    });
    return sum;
  }
};

/// One block of elements, at the nodes' vectors in `array`.
template <class F, int Corners>
struct ElementLanes {
  const EnvNodes& e;
  const ElementBlock<Corners>& block;
  BlockAccess<F> at;
  NodeVector<F> corners[Corners];

  KILN_INLINE ElementLanes(const EnvNodes& env, const ElementBlock<Corners>& ends,
                           Span<NodeVector<float>> array)
      : e(env), block(ends), at{env.index % block_lanes} {
    KILN_UNROLL
    for (int k = 0; k < Corners; ++k) corners[k] = read(array, k);
  }

  KILN_INLINE NodeVector<F> read(Span<NodeVector<float>> array, int corner) const {
    const NodeVector<float>* own = &e.node(array, 0);
    return gather<F, NodeVector>(
        [&](int lane) -> auto& { return own[block.nodes[corner][at.first + lane]]; });
  }

  /// From corner 0 to another.
  KILN_INLINE Vec3<F> side(int corner) const {
    return at(e.w.spans[e.env * e.n.spans + block.first_span + corner - 1]) +
           (corners[corner].vector - corners[0].vector);
  }

  /// Leaves an impulse for the corner's node to collect.
  KILN_INLINE void push(int corner, const Vec3<F>& impulse) const {
    NodeVector<float>* run =
        &e.w.corner_pushes[e.env * e.n.pushes + block.first_push + corner * block_lanes + at.first];
    scatter(NodeVector<F>{impulse, 0.0F}, [&](int lane) { return run + lane; });
  }
};

}  // namespace kiln

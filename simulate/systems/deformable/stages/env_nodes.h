// Access to one env's part of the deformables' arrays.
#pragma once

#include <cassert>

#include "simulate/geometry/quad.h"
#include "simulate/systems/deformable/data/arrays.h"

namespace kiln::deformable {

using collide::Quad;

KILN_INLINE Quad quad_of(const NodeVector<float>& v) { return collide::load_quad(&v); }
KILN_INLINE void set_quad(NodeVector<float>& v, Quad quad) { collide::store_quad(&v, quad); }

struct EnvNodes {
  const View& w;
  const DeformableSizes& n;
  std::int32_t env;
  std::int32_t index;  ///< Of the stage's item, within the env.

  /// For a stage with `each` items for every env.
  KILN_INLINE EnvNodes(const View& arrays, std::int32_t item, std::int32_t each)
      : w(arrays),
        n(arrays.deformable_sizes),
        env(arrays.sizes.env_of(item, each)),
        index(item - env * each) {}

  KILN_INLINE bool running() const { return w.envs[env].running != 0; }
  KILN_INLINE const DeformableParams& params(std::int32_t owner) const {
    return w.deformable_params[env * n.count + owner];
  }
  KILN_INLINE const DeformableSpace& space() const { return w.deformable_spaces[env]; }
  KILN_INLINE SearchState& searches() const { return w.searches[env]; }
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
  KILN_INLINE ContactCache& contact_cache(std::int32_t at) const {
    return w.contact_caches[env * n.contact_caches() + at];
  }
  KILN_INLINE ContactPlane& plane(std::int32_t cache, int k) const {
    assert(k >= 0 && k < max_planes);
    return w.contact_planes[(env * n.contact_caches() + cache) * max_planes + k];
  }

  /// Whether a point collides in this sub-step.
  KILN_INLINE bool is_present(std::int32_t at) const {
    return w.deformables.collidable[at] != 0 &&
           (at < n.particles.first || at >= n.nodes || node(w.node_displacements, at).extra > 0);
  }

  /// Calls `visit(node, weight)` for the nodes that a point is interpolated from.
  template <class Visit>
  KILN_INLINE void for_nodes_of(std::int32_t at, float weight, Visit visit) const {
    if (at < n.nodes) {
      visit(at, weight);
      return;
    }
    const Embedding& embedding = w.deformables.embeddings[at - n.nodes];
    for (int k = 0; k < 4; ++k) visit(embedding.nodes[k], weight * embedding.weights[k]);
  }

  /// Interpolates an array of node values at a point.
  KILN_INLINE Quad blend(Span<NodeVector<float>> array, std::int32_t at) const {
    if (at < n.nodes) return quad_of(node(array, at));
    Quad sum = 0.0F;
    for_nodes_of(at, 1, [&](std::int32_t own, float weight) {
      sum = sum + quad_of(node(array, own)) * weight;
    });
    return sum;
  }

  /// A point's position at the step's start, world frame [m].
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

  /// The current edge vector from corner 0 to another [m].
  KILN_INLINE Vec3<F> side(int corner) const {
    return at(e.w.edge_vectors[e.env * e.n.edge_vectors + block.first_edge_vector + corner - 1]) +
           (corners[corner].vector - corners[0].vector);
  }

  /// Stores an impulse for the corner's node to gather [N s].
  KILN_INLINE void add_impulse(int corner, const Vec3<F>& impulse) const {
    NodeVector<float>* run = &e.w.corner_impulses[e.env * e.n.impulse_slots + block.first_impulse +
                                                  corner * block_lanes + at.first];
    scatter(NodeVector<F>{impulse, 0.0F}, [&](int lane) { return run + lane; });
  }
};

}  // namespace kiln::deformable

// Contacts of points with triangles and of edges with edges, within and between deformables.
//
// Listed pairs keep their distance as inelastic contacts, and what that fails to stop is held back
// for the sub-step. So surfaces never cross.
#include "simulate/deformable/contact_push.h"
#include "simulate/deformable/nearest.h"
#include "simulate/deformable/stages.h"

namespace kiln {
namespace {

KILN_INLINE PairCorners<float> corners_in(const EnvNodes& e, const SurfacePair& pair,
                                          Span<NodeVector<float>> places) {
  const NodeVector<float>* own = &e.point(places, 0);
  const std::int32_t* at = pair.points;
  return {{own[at[0]].vector, own[at[1]].vector, own[at[2]].vector, own[at[3]].vector},
          pair.first_side};
}

KILN_INLINE auto pair_stencil(const EnvNodes& e, const SurfacePair& pair) {
  return stencil(
      e,
      [&](auto visit) {
        for (int k = 0; k < 4; ++k) {
          if (pair.weights[k] != 0) e.for_nodes_of(pair.points[k], pair.weights[k], visit);
        }
      },
      10 * pair.depth / e.w.settings.h);
}

template <void (*Kernel)(const EnvNodes&, SurfacePair&)>
KILN_HOST_DEVICE void on_share_of_pairs(const Arrays& w, std::int32_t item) {
  const EnvNodes e(w, item, w.sizes.deformables.pair_shares);
  if (!e.running()) return;
  const std::int32_t count = e.searches().pairs;
  const std::int32_t share = count / e.n.pair_shares + 1;
  for (std::int32_t i = e.index * share; i < min((e.index + 1) * share, count); ++i) {
    Kernel(e, w.surface_pairs[e.env * e.n.pairs + i]);
  }
}

/// The first pass takes every pair within its gap, and later ones only those that are still deep.
template <bool First>
KILN_INLINE void load_pair(const EnvNodes& e, SurfacePair& pair) {
  const PairCorners<float> end = corners_in(e, pair, e.w.point_ends);
  pair.depth = 0;
  const float near = First ? pair.gap : 0.6F * pair.gap;
  if (end.parted_along(pair.normal) > near) return;
  const auto [weights, normal, distance] = corners_in(e, pair, e.w.point_starts).nearest();
  if (First) pair.normal = normal;
  // Where two edges are nearest at an end, that end meets a triangle.
  const bool at_an_end =
      pair.first_side == 2 && (weights[0] * weights[1] == 0 || weights[2] * weights[3] == 0);
  if (at_an_end || distance < coincident_share * pair.gap) return;
  const float later = dot(normal, end.weighted(weights));
  if (!(later < near)) return;
  const float excused = min(pair.excused, 0.4F * pair.gap * excusable_share(e));
  pair.depth = depth_to_remove(pair.gap - excused - later, distance - later, e.w.settings.h);
  if (!(pair.depth > 0)) return;
  pair.normal = normal;
  for (int k = 0; k < 4; ++k) pair.weights[k] = weights[k];
  pair_stencil(e, pair).add_load();
}

KILN_INLINE void push_pair(const EnvNodes& e, SurfacePair& pair) {
  if (!(pair.depth > 0)) return;
  const auto nodes = pair_stencil(e, pair);
  const DeformableParams& a = e.params(e.w.deformables.owner_of(pair.points[0]));
  const DeformableParams& b = e.params(e.w.deformables.owner_of(pair.points[3]));
  const Vec3f motion = nodes.motion();
  const Vec3f slip = motion - pair.normal * dot(motion, pair.normal);
  const float grip =
      grip_share(length(slip), pair.depth, sqrt(a.static_friction * b.static_friction),
                 sqrt(a.dynamic_friction * b.dynamic_friction));
  nodes.push((pair.normal * pair.depth - slip * grip) * reciprocal_above(nodes.mobility(), 0.0F));
}

/// Conservative advancement. Two sides that a plane parts at two times are apart in between.
KILN_ROUTINE bool stays_apart(const SurfacePair& pair, const PairCorners<float>& start,
                              const PairCorners<float>& end) {
  constexpr int max_advances = 6;
  float floor = holding_share * pair.gap;
  PairCorners<float> now = start;
  for (int advance = 0; advance < max_advances; ++advance) {
    const auto nearest = now.nearest();
    const float distance = nearest.distance;
    if (advance == 0 && distance < coincident_share * pair.gap) return true;
    if (advance == 0 && distance < 0.9F * floor) floor = 0.5F * distance;
    const float last = end.parted_along(nearest.normal);
    const float first = now.parted_along(nearest.normal);
    if (last > floor && first > 0) return true;
    if (!(first > floor)) return false;
    const float share = min((first - 0.5F * floor) / (first - last), 1.0F);
    for (int k = 0; k < 4; ++k) now.at[k] += (end.at[k] - now.at[k]) * share;
  }
  return false;
}

KILN_INLINE void guard_pair(const EnvNodes& e, SurfacePair& pair) {
  const PairCorners<float> start = corners_in(e, pair, e.w.point_starts);
  const PairCorners<float> end = corners_in(e, pair, e.w.point_ends);
  if (end.parted_along(pair.normal) > holding_share * pair.gap &&
      start.parted_along(pair.normal) > 0) {
    return;
  }
  if (stays_apart(pair, start, end)) return;
  for (const std::int32_t point : pair.points) {
    e.for_nodes_of(point, 1, [&](std::int32_t node, float /*weight*/) {
      if (e.node(e.w.node_travels, node).vector == e.node(e.w.node_starts, node).vector) return;
      atomic_set(e.node(e.w.node_pushes, node).held, 1);
      atomic_set(e.w.counters[Counter::holding], 1);
    });
  }
}

/// It keeps its velocity, and so its momentum.
KILN_HOST_DEVICE void hold_node(const Arrays& w, std::int32_t item) {
  const EnvNodes e(w, item, w.sizes.deformables.nodes);
  if (!e.running() || w.node_pushes[item].held == 0) return;
  w.node_pushes[item].held = 0;
  if (e.n.pushes > 0) {
    w.node_probes[item].vector += w.node_starts[item].vector - w.node_travels[item].vector;
  }
  w.node_travels[item] = w.node_starts[item];
}

Items pair_shares(const Executor& run) {
  return in_each_env(run, run.data().sizes.deformables.pair_shares);
}

}  // namespace

void collide_pairs(Executor& run) {
  if (run.data().sizes.deformables.pairs == 0) return;
  constexpr int more_passes = 3;
  refresh_pairs(run);
  run.for_each<on_share_of_pairs<load_pair<true>>>(pair_shares(run), Cost::light);
  for (int pass = 0; pass <= more_passes; ++pass) {
    run.when(Counter::touching, [&] {
      run.for_each<on_share_of_pairs<push_pair>>(pair_shares(run), Cost::light);
      apply_node_pushes(run);
      if (pass == more_passes) return;
      refresh_pairs(run);
      run.for_each<on_share_of_pairs<load_pair<false>>>(pair_shares(run), Cost::light);
    });
  }
}

void guard_pairs(Executor& run) {
  if (run.data().sizes.deformables.pairs == 0) return;
  run.once<set_counter<Counter::holding>>(1);
  run.repeat_while(Counter::holding, [&] {
    run.once<set_counter<Counter::holding>>(0);
    refresh_pairs(run);
    run.for_each<on_share_of_pairs<guard_pair>>(pair_shares(run), Cost::light);
    run.when(Counter::holding, [&] {
      run.for_each<hold_node>(in_each_env(run, run.data().sizes.deformables.nodes), Cost::tiny);
    });
  });
}

}  // namespace kiln

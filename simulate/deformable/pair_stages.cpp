// Contacts of points with triangles and of edges with edges, within and between deformables.
// They are inelastic.
#include "simulate/deformable/contact_push.h"
#include "simulate/deformable/pairs.h"

namespace kiln {
namespace {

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

}  // namespace kiln

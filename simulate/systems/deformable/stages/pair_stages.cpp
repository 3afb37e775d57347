// Inelastic point-triangle and edge-edge contacts, within and between deformables.
//
//   depth = gap - n . sum_k b_k x_k,    lambda = (depth n - f slip) / inverse effective mass
//
// The normal n and the signed barycentric weights b_k are those of the closest points at the
// sub-step's start; x_k is a position at its end [m]. f is the share of the tangential slip that
// Coulomb friction stops. mass_splitting.h gives the effective mass and applies lambda [kg m].
#include "simulate/systems/deformable/stages/mass_splitting.h"
#include "simulate/systems/deformable/stages/pairs.h"

namespace kiln::deformable {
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
KILN_INLINE void prepare_pair(const EnvNodes& e, SurfacePair& pair) {
  const PairCorners<float> end = corners_in(e, pair, e.w.point_ends);
  pair.depth = 0;
  const float near = First ? pair.gap : 0.6F * pair.gap;
  if (end.separation_along(pair.normal) > near) return;
  const auto [weights, normal, distance] = corners_in(e, pair, e.w.point_starts).nearest();
  if (First) pair.normal = normal;
  // Where two edges are nearest at an end, a point-triangle pair handles the contact.
  const bool at_an_end =
      pair.first_side == 2 && (weights[0] * weights[1] == 0 || weights[2] * weights[3] == 0);
  if (at_an_end || distance < coincident_share * pair.gap) return;
  const float later = dot(normal, end.weighted(weights));
  if (!(later < near)) return;
  const float allowed =
      min(pair.initial_penetration, 0.4F * pair.gap * allowed_penetration_share(e));
  pair.depth = depth_to_remove(pair.gap - allowed - later, distance - later, e.w.settings.h);
  if (!(pair.depth > 0)) return;
  pair.normal = normal;
  for (int k = 0; k < 4; ++k) pair.weights[k] = weights[k];
  pair_stencil(e, pair).add_split_weight();
}

KILN_INLINE void solve_pair(const EnvNodes& e, SurfacePair& pair) {
  if (!(pair.depth > 0)) return;
  const auto nodes = pair_stencil(e, pair);
  const DeformableParams& a = e.params(e.w.deformables.owner_of(pair.points[0]));
  const DeformableParams& b = e.params(e.w.deformables.owner_of(pair.points[3]));
  const Vec3f motion = nodes.motion();
  const Vec3f slip = motion - pair.normal * dot(motion, pair.normal);
  const float friction =
      coulomb_share(length(slip), pair.depth, sqrt(a.static_friction * b.static_friction),
                    sqrt(a.dynamic_friction * b.dynamic_friction));
  nodes.add_impulse((pair.normal * pair.depth - slip * friction) *
                    reciprocal_above(nodes.inverse_effective_mass(), 0.0F));
}

}  // namespace

void solve_surface_pairs(Executor& run) {
  if (run.read(&Arrays::deformable_sizes).pairs == 0) return;
  constexpr int more_passes = 3;
  refresh_pairs(run);
  run.for_each<for_pair_batch<prepare_pair<true>>>(pair_batches(run), Cost::light);
  for (int pass = 0; pass <= more_passes; ++pass) {
    run.when(NodeCounter::touching, [&] {
      run.for_each<for_pair_batch<solve_pair>>(pair_batches(run), Cost::light);
      apply_node_corrections(run);
      if (pass == more_passes) return;
      refresh_pairs(run);
      run.for_each<for_pair_batch<prepare_pair<false>>>(pair_batches(run), Cost::light);
    });
  }
}

}  // namespace kiln::deformable

// Iteration over an env's listed surface pairs, in batches.
#pragma once

#include "simulate/systems/deformable/data/nearest.h"
#include "simulate/systems/deformable/stages/env_nodes.h"
#include "simulate/systems/deformable/stages/stages.h"

namespace kiln::deformable {

KILN_INLINE PairCorners<float> corners_in(const EnvNodes& e, const SurfacePair& pair,
                                          Span<NodeVector<float>> positions) {
  const NodeVector<float>* own = &e.point(positions, 0);
  const std::int32_t* at = pair.points;
  return {{own[at[0]].vector, own[at[1]].vector, own[at[2]].vector, own[at[3]].vector},
          pair.first_side};
}

template <void (*Kernel)(const EnvNodes&, SurfacePair&)>
KILN_HOST_DEVICE void for_pair_batch(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.pair_batches);
  if (!e.running()) return;
  const std::int32_t count = e.searches().pairs;
  const std::int32_t share = count / e.n.pair_batches + 1;
  for (std::int32_t i = e.index * share; i < min((e.index + 1) * share, count); ++i) {
    Kernel(e, w.surface_pairs[e.env * e.n.pairs + i]);
  }
}

inline Items pair_batches(const Executor& run) {
  return in_each_env(run, run.read(&Arrays::deformable_sizes).pair_batches);
}

}  // namespace kiln::deformable

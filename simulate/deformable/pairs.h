// Going over the listed pairs of an env.
#pragma once

#include "simulate/deformable/env_nodes.h"
#include "simulate/deformable/nearest.h"
#include "simulate/deformable/stages.h"

namespace kiln {

KILN_INLINE PairCorners<float> corners_in(const EnvNodes& e, const SurfacePair& pair,
                                          Span<NodeVector<float>> places) {
  const NodeVector<float>* own = &e.point(places, 0);
  const std::int32_t* at = pair.points;
  return {{own[at[0]].vector, own[at[1]].vector, own[at[2]].vector, own[at[3]].vector},
          pair.first_side};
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

inline Items pair_shares(const Executor& run) {
  return in_each_env(run, run.data().sizes.deformables.pair_shares);
}

}  // namespace kiln

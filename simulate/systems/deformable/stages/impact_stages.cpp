// Sums up each deformable's impact on fractured bodies: see engine/soft_impact.h.
#include "simulate/engine/soft_striker.h"
#include "simulate/systems/deformable/stages/env_nodes.h"
#include "simulate/systems/deformable/stages/stages.h"

namespace kiln::deformable {
namespace {

KILN_HOST_DEVICE void measure_impact(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.count);
  SoftImpact& impact = w.soft_impacts[item];
  if (!e.running()) return;
  for (int axis = 0; axis < 3; ++axis) impact.impulse[axis] = total_of(impact.impulse_sums[axis]);
  if (!(length_squared(impact.impulse) > 0)) return;

  StrikerShape shape(impact.impulse);
  const Range nodes = w.deformables.all[e.index].nodes;
  for (std::int32_t node = nodes.first; node < nodes.end(); ++node) {
    if (e.node(w.node_displacements, node).extra == 0) continue;
    const NodeState& state = e.node(w.nodes, node);
    shape.add(e.node(w.node_params, node).mass, state.position, to_double(state.velocity));
  }
  if (!shape.describe(e.params(e.index).rest_offset, impact)) return;

  const double dt = w.settings.dt;
  const double moments[3] = {total_of(impact.moments[0]), total_of(impact.moments[1]),
                             total_of(impact.moments[2])};
  impact.duration = dt * clamp(half_sine_duration(moments), 1.0 / w.deformable_substeps, 1.0);
  impact.start =
      clamp(dt * moments[1] / moments[0] - 0.5 * impact.duration, 0.0, dt - impact.duration);
}

KILN_HOST_DEVICE void clear_impact(const Bodies& w, std::int32_t item) {
  w.soft_impacts[item] = {};
}

Items impacts(const Executor& run) {
  return in_each_env(run, run.sizes().assemblies > 0 ? run.sizes().deformables : 0);
}

}  // namespace

void clear_impacts(Executor& run) { run.for_each<clear_impact>(impacts(run), Cost::light); }

void measure_impacts(Executor& run) { run.for_each<measure_impact>(impacts(run), Cost::huge); }

}  // namespace kiln::deformable

// Position-based particles at their emitters and in sinks.
#include "simulate/systems/deformable/stages/env_nodes.h"
#include "simulate/systems/deformable/stages/stages.h"

namespace kiln::deformable {
namespace {

/// The column that carries a node's emitter, or `world_body`.
KILN_INLINE std::int32_t carrier_of_node(const EnvNodes& e, std::int32_t node) {
  if (!e.w.carries_emitters) return world_body;
  return e.w.emitter_carriers[e.env * e.n.count + e.w.deformables.owner_of(node)].column;
}

/// A velocity in the carrier's frame, at a place in the world, as the world sees it.
KILN_INLINE Vec3f carried_velocity(const EnvNodes& e, std::int32_t column, const Vec3d& place,
                                   const Vec3f& velocity) {
  const Body& body = e.w.bodies[owner_slot(e.w, e.env, column)];
  return rotate(body.motion.orientation, velocity) + body.motion.velocity +
         cross(body.motion.angular_velocity, to_float(place - body.center));
}

/// Moves a particle that is born in this step to where its emitter will be then.
KILN_HOST_DEVICE void carry_particle(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.particles.count);
  const std::int32_t node = e.n.particles.first + e.index;
  const std::int32_t column = carrier_of_node(e, node);
  const std::int64_t birth = e.node(w.node_params, node).birth;
  if (!e.running() || column == world_body || birth < 0 ||
      birth / w.deformable_substeps != w.envs[e.env].step)
    return;
  const Posed& start = w.emitter_carriers[e.env * e.n.count + w.deformables.owner_of(node)].start;
  NodeState& state = e.node(w.nodes, node);
  state.position = transform(frame_of_column(w, e.env, column), untransform(start, state.position));
  const double wait =
      w.settings.dt * static_cast<double>(birth % w.deformable_substeps) / w.deformable_substeps;
  const Vec3d travel = to_double(carried_velocity(e, column, state.position, {})) * wait;
  state.velocity = carried_velocity(e, column, state.position, state.velocity);
  state.position += travel;
}

KILN_HOST_DEVICE void drain_particle(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.particles.count);
  const std::int32_t node = e.n.particles.first + e.index;
  if (!e.running() ||
      e.node(w.node_params, node).birth >= (w.envs[e.env].step + 1) * w.deformable_substeps)
    return;
  NodeState& state = e.node(w.nodes, node);
  for (std::int32_t i = e.env * w.sink_count; i < (e.env + 1) * w.sink_count; ++i) {
    const Sink& sink = w.sinks[i];
    const Posed pose = frame_of_column(w, e.env, sink.column) * sink.pose;
    if ((e.params(w.deformables.owner_of(node)).group & sink.mask) == 0 ||
        !is_in_sink(sink.shape, untransform(pose, state.position)))
      continue;
    state = {state.position, {}, 0};
    e.node(w.removed_nodes, node) = 1;
  }
}

/// Holds an emitted particle at the emitter's velocity until it is clear of the next layer.
KILN_HOST_DEVICE void guide_particle(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.particles.count);
  const std::int32_t node = e.n.particles.first + e.index;
  if (!e.running() || !e.is_present(node)) return;
  const ParticleParams& params = e.params(w.deformables.owner_of(node)).particles;
  if (e.episode_substep() - e.node(w.node_params, node).birth >= params.nozzle_substeps) return;
  const std::int32_t column = carrier_of_node(e, node);
  const Vec3f velocity = column == world_body
                             ? params.emit_velocity
                             : carried_velocity(e, column, e.origin(node), params.emit_velocity);
  e.node(w.node_velocities, node).vector = velocity;
  e.node(w.node_displacements, node).vector = e.node(w.node_predictions, node).vector =
      e.node(w.node_starts, node).vector + velocity * w.settings.h;
}

Items all_particles(const Executor& run) {
  return in_each_env(run, run.read(&Arrays::deformable_sizes).particles.count);
}

}  // namespace

void carry_emitters(Executor& run) {
  if (run.read(&Arrays::carries_emitters))
    run.for_each<carry_particle>(all_particles(run), Cost::tiny);
}

void guide_emitted_particles(Executor& run) {
  run.for_each<guide_particle>(all_particles(run), Cost::tiny);
}

void drain_particles(Executor& run) {
  if (run.read(&Arrays::sink_count) > 0)
    run.for_each<drain_particle>(all_particles(run), Cost::tiny);
}

}  // namespace kiln::deformable

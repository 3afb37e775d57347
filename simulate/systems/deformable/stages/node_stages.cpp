// Deformables at the two ends of a step, and the order of their sub-step.
#include "simulate/compute/fixed_point.h"
#include "simulate/engine/soft_striker.h"
#include "simulate/systems/deformable/stages/cloth_kernels.h"
#include "simulate/systems/deformable/stages/node_kernels.h"
#include "simulate/systems/deformable/stages/solid_kernels.h"
#include "simulate/systems/deformable/stages/stages.h"

namespace kiln::deformable {
namespace {

/// Damps what is left of the nodes' velocities once the rigid motion that fits them best is taken
/// away, which keeps both momenta. Mueller et al. 2007, "Position Based Dynamics".
KILN_HOST_DEVICE void damp_deformation(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.count);
  const double decay = e.params(e.index).inner_decay;
  if (!e.running() || !(decay < 1)) return;
  const Range nodes = w.deformables.all[e.index].nodes;
  const Vec3d first = e.origin(nodes.first);
  double mass = 0;
  Vec3d moment{};
  Vec3d momentum{};
  Vec3d angular_momentum{};
  Mat3d inertia{};
  bool pinned = false;
  for (std::int32_t node = nodes.first; node < nodes.end(); ++node) {
    const NodeParams& own = e.node(w.node_params, node);
    const Vec3d arm = e.origin(node) - first;
    const Vec3d node_momentum = to_double(e.node(w.nodes, node).velocity) * own.mass;
    pinned = pinned || own.inverse_mass == 0;
    mass += own.mass;
    moment += arm * own.mass;
    momentum += node_momentum;
    angular_momentum += cross(arm, node_momentum);
    inertia = inertia + point_inertia(arm) * own.mass;
  }
  const Vec3d center = moment / mass;
  inertia = inertia - point_inertia(center) * mass;
  inertia = inertia + Mat3d::identity() * (1e-9 * trace(inertia) + 1e-60);
  const Vec3d spin = inverse(inertia) * (angular_momentum - cross(center, momentum));
  for (std::int32_t node = nodes.first; node < nodes.end(); ++node) {
    Vec3f& velocity = e.node(w.nodes, node).velocity;
    const Vec3d rigid =
        pinned ? Vec3d{} : momentum / mass + cross(spin, e.origin(node) - first - center);
    velocity = to_float(rigid + (to_double(velocity) - rigid) * decay);
  }
}

KILN_INLINE void start_node(const EnvNodes& e, std::int32_t node, bool born) {
  const View& w = e.w;
  const NodeVector<float> still{{}, born ? e.node(w.node_params, node).inverse_mass : 0};
  const Vec3f velocity = still.extra > 0 ? e.node(w.nodes, node).velocity : Vec3f{};
  e.node(w.node_displacements, node) = e.node(w.node_starts, node) = still;
  e.node(w.node_predictions, node) = still;
  e.node(w.node_velocities, node) = {velocity, 0};
  e.node(w.node_corrections, node) = {.zone = no_zone};
  if (e.n.impulse_slots == 0) return;
  const float lookahead = e.params(w.deformables.owner_of(node)).lookahead;
  e.node(w.node_lookaheads, node) = {velocity * lookahead, still.extra};
}

KILN_HOST_DEVICE void begin_node(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.nodes);
  if (!e.running()) return;
  const bool is_removed = w.sink_count > 0 && w.removed_nodes[item] != 0;
  start_node(e, e.index, w.node_params[item].birth < e.episode_substep() && !is_removed);
  w.node_origins[item] = {to_float(w.nodes[item].position - e.space().center), 0};
  if (e.index == 0) e.searches() = {.pairs_stale = 1, .neighbours_stale = 1};
}

KILN_HOST_DEVICE void begin_edge_vector(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.edge_vectors * block_lanes);
  if (!e.running()) return;
  const EdgeVectorEnds ends = w.deformables.edge_vector_ends[e.index];
  BlockAccess<float>{item % block_lanes}.store(
      w.edge_vectors[item / block_lanes],
      to_float(e.node(w.nodes, ends.to).position - e.node(w.nodes, ends.from).position));
}

KILN_HOST_DEVICE void emit_particle(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.particles.count);
  const std::int32_t node = e.n.particles.first + e.index;
  if (!e.running() || e.node(w.node_params, node).birth != e.episode_substep()) return;
  start_node(e, node, true);
  atomic_set(e.searches().pairs_stale, 1);
  atomic_set(e.searches().neighbours_stale, 1);
}

KILN_HOST_DEVICE void clear_volume(const Arrays& w, std::int32_t item) { w.volumes[item] = 0; }

KILN_HOST_DEVICE void add_face_volume(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.aero_faces * block_lanes);
  const ElementBlock<3>& face = w.deformables.faces[e.n.membranes + e.index / block_lanes].ends;
  const Deformable& cloth = w.deformables.all[face.owner];
  const int lane = e.index % block_lanes;
  if (!e.running() || !cloth.inflated || lane >= face.count) return;
  const auto corner = [&](int k) {
    const std::int32_t node = face.nodes[k][lane];
    return e.origin(node) - e.origin(cloth.nodes.first) +
           to_double(e.node(w.node_lookaheads, node).vector);
  };
  const double units =
      dot(corner(0), cross(corner(1), corner(2))) / (6 * volume_unit * e.params(face.owner).volume);
  add_fixed(w.volumes[e.env * e.n.count + face.owner], units);
}

KILN_INLINE void refund_impulse(const EnvNodes& e, const SoftImpact& impact, Vec3d& displacement,
                                Vec3d& velocity) {
  const double dt = e.w.settings.dt;
  const double arrival = dt + dt * impact.first_substep / e.w.deformable_substeps;
  Refund(impact, arrival, to_double(e.w.envs[e.env].gravity), dt)
      .apply(to_double(e.node(e.w.nodes, e.index).velocity), displacement, velocity);
}

KILN_HOST_DEVICE void finish_node(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.nodes);
  if (!e.running() || w.node_displacements[item].extra == 0) return;
  const std::int32_t owner = w.deformables.owner_of(e.index);
  NodeState& state = w.nodes[item];
  Vec3d displacement = to_double(w.node_displacements[item].vector);
  Vec3d solved_velocity = to_double(w.node_velocities[item].vector);
  if (w.sizes.assemblies > 0) {
    const SoftImpact& impact = w.soft_impacts[e.env * e.n.count + owner];
    if (!(impact.refund == Vec3d{})) refund_impulse(e, impact, displacement, solved_velocity);
  }
  const Vec3d position = state.position + displacement;
  const Vec3f velocity = to_float(solved_velocity);
  if (!(length_squared(position) < 1e30 && length_squared(velocity) < 1e30F)) {
    atomic_min(w.envs[e.env].fault, w.sizes.bodies + owner);
    return;
  }
  state = {unsigned_zeros(position), unsigned_zeros(velocity), 0};
  if (e.index < e.n.particles.first) return;
  state.pressure = w.flow_states[item].extra * e.params(owner).particles.pascals + 0.0F;
}

template <class Kernel>
void for_element_blocks(Executor& run, std::int32_t blocks, const Kernel& kernel) {
  if (blocks > 0) run.for_each_wide(in_each_env(run, blocks * block_lanes), kernel, Cost::tiny);
}

void find_element_forces(Executor& run) {
  const DeformableSizes& n = run.read(&Arrays::deformable_sizes);
  if (n.has_pressure) {
    run.for_each<clear_volume>(in_each_env(run, n.count), Cost::tiny);
    run.for_each<add_face_volume>(in_each_env(run, n.aero_faces * block_lanes), Cost::tiny);
  }
  for_element_blocks(run, n.explicit_springs.count, SpringForces{n.explicit_springs, -1});
  for_element_blocks(run, n.hinges, HingeForces{});
  for_element_blocks(run, n.membranes, MembraneForces{});
  for_element_blocks(run, n.aero_faces, AerodynamicForces{});
  if (n.cells == 0) return;
  for_element_blocks(run, n.cells, CellVolumeChanges{});
  for_element_blocks(run, n.particles.first / block_lanes, NodalVolumeStrain{});
  for_element_blocks(run, n.cells, CellForces{});
}

void project_cloths(Executor& run) {
  const DeformableSizes& n = run.read(&Arrays::deformable_sizes);
  for (std::int32_t iteration = 0; iteration < n.spring_iterations; ++iteration) {
    for_element_blocks(run, n.iterated_springs.count, SpringForces{n.iterated_springs, iteration});
    for_element_blocks(run, n.particles.first / block_lanes, RelaxSpringNodes{iteration});
  }
  for (std::int32_t iteration = 0; iteration < n.edge_iterations; ++iteration) {
    for (std::int32_t colour = 0; colour < n.colours; ++colour) {
      const std::int32_t first = n.colour_starts[colour];
      const Range blocks{first, n.colour_starts[colour + 1] - first};
      for_element_blocks(run, blocks.count, ProjectEdges{blocks, iteration});
    }
  }
}

KILN_HOST_DEVICE void clear_node_counters(const Arrays& w, std::int32_t /*item*/) {
  for (std::int32_t& counter : w.node_counters) counter = 0;
}

void begin_deformables(Executor& run) {
  run.once<clear_node_counters>();
  clear_impacts(run);
  const DeformableSizes& n = run.read(&Arrays::deformable_sizes);
  if (n.has_inner_damping) run.for_each<damp_deformation>(in_each_env(run, n.count), Cost::huge);
  run.for_each<begin_node>(in_each_env(run, n.nodes), Cost::tiny);
  run.for_each<begin_edge_vector>(in_each_env(run, n.edge_vectors * block_lanes), Cost::tiny);
}

void advance_deformables(Executor& run) {
  const DeformableSizes& n = run.read(&Arrays::deformable_sizes);
  if (n.has_emitters) run.for_each<emit_particle>(in_each_env(run, n.particles.count), Cost::tiny);
  update_obstacles(run);
  update_contact_caches(run);
  find_element_forces(run);
  for_element_blocks(run, n.nodes / block_lanes, PredictNodes{});
  project_cloths(run);
  if (n.grid_cells > 0) solve_particles(run);
  if (n.has_emitters) guide_emitted_particles(run);
  solve_surface_pairs(run);
  solve_rigid_coupling(run);
  for_element_blocks(run, n.nodes / block_lanes, UpdateNodeVelocities{});
  resolve_impact_zones(run);
}

void finish_deformables(Executor& run) {
  run.for_each<finish_node>(in_each_env(run, run.read(&Arrays::deformable_sizes).nodes),
                            Cost::tiny);
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  switch (call.phase) {
    case Phase::wake:
      carry_emitters(run);
      return wake_near_bodies(run);
    case Phase::prepare:
      return begin_deformables(run);
    case Phase::begin_substep:
      return advance_deformables(run);
    case Phase::warm_start_links:
      // The first time round, this sub-step's impulses are yet to be found.
      if (call.repeats) apply_link_impulses(run, articulation::RobotPhase::repeats);
      return;
    case Phase::after_solve:
      return measure_impacts(run);
    case Phase::before_commit:
      return finish_deformables(run);
    case Phase::follow:
      return drain_particles(run);
    default:
      return;
  }
}

}  // namespace kiln::deformable

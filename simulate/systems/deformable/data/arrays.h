#pragma once

#include "simulate/systems/articulation/arrays.h"
#include "simulate/systems/deformable/data/sink.h"
#include "simulate/systems/deformable/data/state.h"

namespace kiln::deformable {

// Values of Env::fault. From the number of bodies up, it is a deformable whose state is not finite.
inline constexpr std::int32_t too_many_surface_pairs = -2;
inline constexpr std::int32_t too_many_neighbours = -3;

/// Flags that gate stages, over all envs. They start each step at 0.
enum class NodeCounter : std::int32_t {
  touching,       ///< A contact or an attachment is waiting to be solved.
  zones_growing,  ///< An impact zone grew in the last CCD pass.
  searching,      ///< The search for surface pairs has to run again.
  stale_pairs,
  stale_neighbours,
  count
};

/// Vectors are in world axes. Elements lie in blocks of eight, and shapes count those blocks.
/// `extra` of a node's displacements is its inverse mass [1/kg]: 0 if it is pinned or absent.
struct Arrays {
  DeformableSizes deformable_sizes;
  DeformableView deformables;
  std::int32_t deformable_substeps;  ///< In a step.

  Counters<NodeCounter> node_counters;          ///< [NodeCounter::count]
  Sampled<DeformableSpace> deformable_spaces;   ///< [envs]
  Sampled<DeformableParams> deformable_params;  ///< [envs, deformables]
  Sampled<NodeParams> node_params;              ///< [envs, nodes]
  Sampled<Attachment> attachments;              ///< [envs, attachments]
  Carried<NodeState> nodes;                     ///< [envs, nodes]
  Carried<Quat<Block>> cell_rotations;          ///< [envs, cells]. Rotation from rest.
  Carried<Symmetric3<Block>> cell_stresses;     ///< [envs, stressed cells]. Cauchy stress [Pa].
  Carried<GrainStress<float>> grain_stresses;   ///< [envs, nodes], if some are grains.

  // Nodes and elements.
  /// [envs, nodes]. Position at the step's start, from the env's centre [m].
  Scratch<NodeVector<float>> node_origins;
  /// [envs, nodes]. Current displacement since the step's start [m].
  Scratch<NodeVector<float>> node_displacements;
  /// [envs, nodes]. Displacement at the sub-step's start [m].
  Scratch<NodeVector<float>> node_starts;
  /// [envs, nodes]. Displacement at the sub-step's end, before constraints [m].
  Scratch<NodeVector<float>> node_predictions;
  /// [envs, nodes]. Displacement at which forces are evaluated [m]. A soft body's `extra` is its
  /// volume strain. `implicit` keeps its previous iterate here, and particles their normals.
  Scratch<NodeVector<float>> node_lookaheads;
  Scratch<NodeVector<float>> node_velocities;  ///< [envs, nodes] [m/s]
  Scratch<NodeCorrection> node_corrections;    ///< [envs, nodes]
  /// [envs, edge vectors]. From an element's corner 0 to each other, at the step's start [m].
  Scratch<Vec3<Block>> edge_vectors;
  /// [envs, impulse slots]. The impulse of each element on each of its corners [N s].
  Scratch<NodeVector<float>> corner_impulses;
  /// [envs, coloured edges]. XPBD's Lagrange multiplier, positive in tension [kg m].
  Scratch<Block> edge_multipliers;
  /// [envs, cells]. Current volume less rest volume, at scale 1 [m^3].
  Scratch<Block> cell_volume_changes;
  /// [envs, deformables]. Enclosed volume over rest volume, in fixed point of `volume_unit`.
  Scratch<std::uint64_t> volumes;

  // Contact between deformables.
  /// [envs, points]. Position at the sub-step's start, from the env's centre [m].
  Scratch<NodeVector<float>> point_starts;
  /// [envs, points]. Position at the sub-step's end, from the env's centre [m].
  Scratch<NodeVector<float>> point_ends;
  Scratch<Trajectory> trajectories;    ///< [envs, points]
  Scratch<BvhNode> primitive_bvh;      ///< [envs, BVH nodes]. Swept AABBs [m].
  Scratch<SurfacePair> surface_pairs;  ///< [envs, pairs]
  Scratch<SearchState> searches;       ///< [envs]

  // Contact with rigid bodies.
  Scratch<ContactCache> contact_caches;  ///< [envs, points + triangles]
  Scratch<ContactPlane> contact_planes;  ///< [envs, points + triangles, max_planes]
  Scratch<Obstacle> obstacles;           ///< [envs, bodies]
  Scratch<Reaction> reactions;           ///< [envs, bodies]

  // Particles.
  /// [envs, nodes]. Velocity [m/s], and in `extra` the scaled pressure of fluid_kernels.h [kg].
  Scratch<NodeVector<float>> flow_states;
  /// [envs, grid cells]. Where each cell of the spatial hash ends in `sorted_particles`.
  Scratch<std::int32_t> cell_ends;
  /// [envs, grid cells / cells_per_run]. Partial sums of the scan over cells.
  Scratch<std::int32_t> cell_runs;
  /// [envs, particles]. Node indices, by grid cell.
  Scratch<std::int32_t> sorted_particles;
  /// [envs, 3, particles]. Positions in that order, from the env's centre [m].
  Scratch<float> sorted_positions;
  /// [envs, particles]. Position when neighbours were listed, from the env's centre [m].
  Scratch<Vec3f> listed_positions;
  /// [envs, particles]. The length of each neighbour list.
  Scratch<std::int32_t> neighbour_counts;
  /// [envs, particles / 8]. The length of each block's longest list.
  Scratch<std::int32_t> neighbour_rows;
  /// [envs, particles / 8, neighbours]. Node indices.
  Scratch<NeighbourRow> neighbours;

  // Emitters and sinks.
  std::int32_t sink_count;
  bool carries_emitters;
  Sampled<Sink> sinks;                       ///< [envs, sinks]
  Sampled<EmitterCarrier> emitter_carriers;  ///< [envs, deformables], if `carries_emitters`.
  Carried<std::uint8_t> removed_nodes;  ///< [envs, nodes], with sinks. 1 once one has taken it.

  void list(const Sizes& sizes, ArrayList& list) {
    const DeformableSizes& n = deformable_sizes;
    list.add(node_counters);
    list.add(deformable_spaces, 1);
    list.add(deformable_params, n.count);
    list.add(node_params, n.nodes);
    list.add(attachments, n.attachments);
    list.add(nodes, n.nodes);
    list.add(cell_rotations, n.cells);
    list.add(cell_stresses, n.stressed_cells);
    list.add(grain_stresses, n.has_grains ? n.nodes : 0);
    list.add(sinks, sink_count);
    list.add(emitter_carriers, carries_emitters ? n.count : 0);
    list.add(removed_nodes, sink_count > 0 ? n.nodes : 0);

    const auto scratch = [&](auto& array, std::int32_t each) {
      list.add(array, sizes.envs * each);
    };
    for (auto* array : {&node_origins, &node_displacements, &node_starts, &node_predictions,
                        &node_lookaheads, &node_velocities, &flow_states}) {
      scratch(*array, n.nodes);
    }
    scratch(node_corrections, n.nodes);
    scratch(edge_vectors, n.edge_vectors);
    scratch(corner_impulses, n.impulse_slots);
    scratch(edge_multipliers, n.coloured_edges.count);
    scratch(cell_volume_changes, n.cells);
    scratch(volumes, n.count);
    scratch(point_starts, n.points);
    scratch(point_ends, n.points);
    scratch(trajectories, n.pairs > 0 ? n.points : 0);
    scratch(primitive_bvh, n.pairs > 0 ? n.bvh_nodes : 0);
    scratch(surface_pairs, n.pairs);
    scratch(searches, 1);
    scratch(contact_caches, sizes.colliders > 0 ? n.contact_caches() : 0);
    scratch(contact_planes, sizes.colliders > 0 ? n.contact_caches() * max_planes : 0);
    scratch(obstacles, sizes.bodies);
    scratch(reactions, sizes.bodies);
    scratch(cell_ends, n.grid_cells);
    scratch(cell_runs, n.grid_cells / cells_per_run);
    scratch(sorted_particles, n.particles.count);
    scratch(sorted_positions, 3 * n.particles.count);
    scratch(listed_positions, n.particles.count);
    scratch(neighbour_counts, n.particles.count);
    scratch(neighbour_rows, n.particles.count / block_lanes);
    scratch(neighbours, n.particles.count / block_lanes * n.neighbours);
  }
};

inline const auto& counters_for(const Arrays& w, NodeCounter /*name*/) { return w.node_counters; }

struct View : Join<Colliders, articulation::Arrays, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

}  // namespace kiln::deformable

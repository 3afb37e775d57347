// The size and role of each of Arrays. Allocation, starting an episode and checkpoints follow from
// it.
#pragma once

#include "simulate/arrays.h"

namespace kiln {

enum class Role : std::uint8_t {
  drawn,     ///< Its count is for each env.
  carried,   ///< Likewise, and it is part of a checkpoint.
  contacts,  ///< It keeps its items when it grows.
  scratch,
};

template <class Visit>
void visit_episode_arrays(const Sizes& n, Visit& visit) {
  const auto if_fractured = [&](std::int32_t count) { return n.destructibles > 0 ? count : 0; };
  visit(&Arrays::columns, Role::drawn, n.bodies);
  visit(&Arrays::sensors, Role::drawn, n.sensors.count);
  visit(&Arrays::colliders, Role::drawn, n.colliders);
  visit(&Arrays::keyframes, Role::drawn, n.keyframes);
  visit(&Arrays::joint_params, Role::drawn, n.joints);
  visit(&Arrays::jointed_pairs, Role::drawn, n.joints);
  visit(&Arrays::robot_axis_params, Role::drawn, n.robots.axes);
  visit(&Arrays::character_params, Role::drawn, n.characters);
  visit(&Arrays::waypoints, Role::drawn, n.waypoints);
  visit(&Arrays::vehicle_params, Role::drawn, n.vehicles);
  visit(&Arrays::wheel_params, Role::drawn, n.wheels);
  visit(&Arrays::events, Role::drawn, n.events);
  visit(&Arrays::queries, Role::drawn, n.queries);
  visit(&Arrays::destructibles, Role::drawn, n.destructibles);
  visit(&Arrays::bond_params, Role::drawn, n.bonds);
  visit(&Arrays::chunk_params, Role::drawn, n.chunks);
  visit(&Arrays::chunk_owners, Role::drawn, if_fractured(n.bodies));
  visit(&Arrays::damages, Role::drawn, n.damages);

  visit(&Arrays::envs, Role::carried, 1);
  visit(&Arrays::inputs, Role::carried, n.inputs);
  visit(&Arrays::former_inputs, Role::carried, n.inputs);
  visit(&Arrays::sensor_values, Role::carried, n.sensors.values);
  visit(&Arrays::bodies, Role::carried, n.bodies);
  visit(&Arrays::carriers, Role::carried, n.bodies);
  visit(&Arrays::body_colours, Role::carried, n.bodies);
  visit(&Arrays::collider_states, Role::carried, n.colliders);
  visit(&Arrays::characters, Role::carried, n.characters);
  visit(&Arrays::vehicles, Role::carried, n.vehicles);
  visit(&Arrays::wheels, Role::carried, n.wheels);
  visit(&Arrays::joints, Role::carried, n.joints);
  visit(&Arrays::joint_loads, Role::carried, n.joints);
  visit(&Arrays::joint_impulses, Role::carried, n.joints);
  visit(&Arrays::robot_axes, Role::carried, n.robots.axes);
  visit(&Arrays::chunks, Role::carried, n.chunks);
  visit(&Arrays::chunk_islands, Role::carried, if_fractured(n.bodies));
  visit(&Arrays::bonds, Role::carried, n.bonds);
  visit(&Arrays::plugin_joints, Role::carried, n.plugins.joints);
  visit(&Arrays::plugin_memory, Role::carried, n.plugins.memory);

  visit(&Arrays::contacts, Role::contacts, n.contacts);
  visit(&Arrays::links, Role::contacts, n.contacts);
  visit(&Arrays::free_contacts, Role::contacts, n.contacts);
}

template <class Visit>
void visit_scratch_arrays(const Sizes& n, Visit& visit) {
  const auto if_fractured = [&](std::int32_t count) { return n.destructibles > 0 ? count : 0; };
  const auto scratch = [&](auto member, std::int32_t count) {
    visit(member, Role::scratch, count);
  };
  const std::int32_t bodies = n.body_slots();
  const std::int32_t colliders = n.envs * n.colliders;
  // A contact of a link may have a block of rows to itself.
  const std::int32_t rows = Sizes::padded(n.contacts) * (n.robots.dofs > 0 ? block_lanes : 1) +
                            (colour_count + 1) * block_lanes;
  const std::int32_t env_blocks = n.robots.dofs > 0 ? Sizes::padded(n.envs) / block_lanes : 0;
  scratch(&Arrays::counters, Counter::count);
  scratch(&Arrays::contact_tallies, n.envs * n.sensors.count);
  scratch(&Arrays::placed, colliders);
  scratch(&Arrays::collider_frames, colliders);
  scratch(&Arrays::ruled_frames, n.plugins.rules > 0 ? 2 * n.contacts : 0);
  scratch(&Arrays::former_proxies, colliders);
  scratch(&Arrays::tree_order, colliders);
  scratch(&Arrays::tree, n.envs * n.tree_nodes);
  scratch(&Arrays::new_contacts, n.contacts);
  scratch(&Arrays::uncoloured, n.contacts);
  scratch(&Arrays::colour_ranks, n.contacts);
  scratch(&Arrays::colour_claims, bodies);
  scratch(&Arrays::awake, bodies);
  scratch(&Arrays::nudged, bodies);
  scratch(&Arrays::islands, bodies);
  scratch(&Arrays::restless, bodies);
  scratch(&Arrays::solver_bodies, bodies + 2 * n.contacts);
  scratch(&Arrays::travels, bodies + 2 * n.contacts);
  scratch(&Arrays::kicks, bodies);
  scratch(&Arrays::flights, bodies);
  scratch(&Arrays::unconstrained, bodies);
  scratch(&Arrays::orientations, bodies);
  scratch(&Arrays::free_travel, bodies);
  scratch(&Arrays::kept_impulse, bodies);
  scratch(&Arrays::crowds, bodies);
  scratch(&Arrays::crowded_bodies, bodies);
  scratch(&Arrays::crowd_entries, 2 * n.contacts);
  scratch(&Arrays::batch_rows, n.contacts / slots_per_batch + 1);
  scratch(&Arrays::row_ends, rows);
  scratch(&Arrays::contact_rows, rows / block_lanes);
  scratch(&Arrays::extra_rows, rows / block_lanes);
  scratch(&Arrays::drive_rows, n.envs * n.vehicles);
  scratch(&Arrays::wheel_rows, n.envs * n.wheels);
  scratch(&Arrays::joint_order, (n.envs + block_lanes) * n.joints);
  scratch(&Arrays::joint_work, n.envs * n.joints);
  scratch(&Arrays::joint_tallies, n.envs * n.joints);
  scratch(&Arrays::joint_axes, n.envs * n.joints);
  scratch(&Arrays::robot_link_work, env_blocks * n.robots.links);
  scratch(&Arrays::robot_axis_work, env_blocks * n.robots.axes);
  scratch(&Arrays::robot_dof_work, env_blocks * n.robots.dofs);
  scratch(&Arrays::robot_factors, env_blocks * n.robots.entries);
  scratch(&Arrays::link_bases, env_blocks * n.robots.bases);
  scratch(&Arrays::link_contacts, env_blocks * block_lanes);
  scratch(&Arrays::saturations, env_blocks * block_lanes);
  scratch(&Arrays::chunk_loads, if_fractured(bodies));
  scratch(&Arrays::chunk_work, n.envs * n.chunks);
  scratch(&Arrays::island_work, if_fractured(bodies));
  scratch(&Arrays::destructible_work, n.envs * n.destructibles);
  scratch(&Arrays::stress_nodes, 2 * n.envs * n.chunks);
  scratch(&Arrays::springs, n.envs * n.bonds);
  scratch(&Arrays::breaks, n.envs * (n.bonds + n.chunks));
  scratch(&Arrays::live_blocks, if_fractured(bodies / block_lanes));
  scratch(&Arrays::idle_blocks, if_fractured(bodies / block_lanes));
  scratch(&Arrays::listed_colliders, if_fractured(colliders));
  scratch(&Arrays::tree_places, if_fractured(colliders));
  scratch(&Arrays::stale_nodes, if_fractured(n.envs * n.tree_nodes));
  scratch(&Arrays::penetrations, n.envs);
  scratch(&Arrays::pair_counts, n.envs);
}

template <class Visit>
void visit_deformable_arrays(const Sizes& sizes, Visit& visit) {
  const DeformableSizes& n = sizes.deformables;
  const std::int32_t any = n.count > 0 ? 1 : 0;
  visit(&Arrays::deformable_spaces, Role::drawn, any);
  visit(&Arrays::deformable_params, Role::drawn, n.count);
  visit(&Arrays::node_params, Role::drawn, n.nodes);
  visit(&Arrays::attachments, Role::drawn, n.attachments);
  visit(&Arrays::nodes, Role::carried, n.nodes);
  visit(&Arrays::cell_turns, Role::carried, n.cells);
  visit(&Arrays::cell_stresses, Role::carried, n.stressed_cells);
  visit(&Arrays::grain_stresses, Role::carried, n.has_grains ? n.nodes : 0);
  visit(&Arrays::deformable_forces, Role::carried, any * sizes.bodies);

  const auto scratch = [&](auto member, std::int32_t each) {
    visit(member, Role::scratch, sizes.envs * each);
  };
  for (const auto member : {&Arrays::node_origins, &Arrays::node_travels, &Arrays::node_starts,
                            &Arrays::node_predictions, &Arrays::node_probes,
                            &Arrays::node_velocities, &Arrays::flows}) {
    scratch(member, n.nodes);
  }
  scratch(&Arrays::node_pushes, n.nodes);
  scratch(&Arrays::spans, n.spans);
  scratch(&Arrays::corner_pushes, n.pushes);
  scratch(&Arrays::edge_multipliers, n.coloured_edges.count);
  scratch(&Arrays::cell_swellings, n.cells);
  scratch(&Arrays::volumes, n.count);
  scratch(&Arrays::point_starts, n.points);
  scratch(&Arrays::point_ends, n.points);
  scratch(&Arrays::courses, n.pairs > 0 ? n.points : 0);
  scratch(&Arrays::primitive_tree, n.pairs > 0 ? n.tree_nodes : 0);
  scratch(&Arrays::surface_pairs, n.pairs);
  scratch(&Arrays::searches, any);
  scratch(&Arrays::feelers, sizes.colliders > 0 ? n.feelers() : 0);
  scratch(&Arrays::walls, sizes.colliders > 0 ? n.feelers() * max_walls : 0);
  scratch(&Arrays::obstacles, any * sizes.bodies);
  scratch(&Arrays::reactions, any * sizes.bodies);
  scratch(&Arrays::cell_ends, n.grid_cells);
  scratch(&Arrays::cell_runs, n.grid_cells / cells_per_run);
  scratch(&Arrays::sorted_particles, n.particles.count);
  scratch(&Arrays::sorted_places, 3 * n.particles.count);
  scratch(&Arrays::listed_places, n.particles.count);
  scratch(&Arrays::neighbour_counts, n.particles.count);
  scratch(&Arrays::neighbour_rows, n.particles.count / block_lanes);
  scratch(&Arrays::neighbours, n.particles.count / block_lanes * n.neighbours);
}

/// Calls `visit(member, role, count)` for each array but `reports` and the exchanges.
template <class Visit>
void visit_arrays(const Sizes& n, Visit visit) {
  visit_episode_arrays(n, visit);
  visit_scratch_arrays(n, visit);
  visit_deformable_arrays(n, visit);
}

}  // namespace kiln

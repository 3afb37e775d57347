// The loads on an island's chunks, and the stress that they cause in its bonds.
#pragma once

#include "simulate/destruction/equilibrium.h"
#include "simulate/destruction/loads.h"

namespace kiln {

/// Loads that stay within this share of those last solved for keep their stress.
inline constexpr double settled_load_share = 1e-3;

/// Graph reduction leaves an island enough nodes to bend.
inline constexpr int least_reduced_nodes = 4;

/// Turns this step's impulses into each chunk's `force`, and returns their sum. On an island that
/// was hit, what exceeds the resting load acts over the material's impact time, so that breaking
/// does not depend on dt.
KILN_HOST_DEVICE inline Screw gather_applied_loads(const Destructible& d, std::int32_t carrier) {
  const bool impacted = d.island_work(carrier).impacted != 0;
  Screw net{};
  d.for_members(carrier, [&](std::int32_t chunk) {
    Screw impulse{};
    d.for_columns(chunk, [&](std::int32_t column) {
      impulse = impulse + levered(load_impulse(d.load(column), d.params.load_scale),
                                  d.from_origin(d.column(column).center_of_mass));
    });
    Screw& resting = d.state(chunk).resting_load;
    if (!impacted) resting = impulse;
    Screw force = resting * (1 / d.w.settings.dt);
    if (impacted) force = force + (impulse - resting) * (1.0 / d.params.impact_time);
    d.work(chunk).force = force;
    net = net + force;
  });
  return net;
}

/// `load(params)` is a leaf's, about its centre.
template <class Load>
KILN_INLINE void load_each_leaf(const Destructible& d, std::int32_t carrier, Load load) {
  d.for_members(carrier, [&](std::int32_t chunk) {
    Screw& force = d.work(chunk).force;
    d.for_columns(chunk, [&](std::int32_t column) {
      const BodyParams& own = d.column(column);
      force = force + levered(load(own), d.from_origin(own.center_of_mass));
    });
  });
}

/// A pinned island carries its weight. A free one accelerates instead, and its bonds carry only
/// what each chunk needs to keep up (inertia relief).
KILN_HOST_DEVICE inline void find_island_loads(const Destructible& d, std::int32_t carrier) {
  const Body& body = d.body(carrier);
  const Screw net = levered(gather_applied_loads(d, carrier), -d.from_origin(body.local_center));
  const Quatd q = to_double(body.motion.orientation);
  if (body.type != BodyType::dynamic) {
    const Vec3d gravity = unrotate(q, to_double(d.w.envs[d.env].gravity)) * body.gravity_scale;
    load_each_leaf(d, carrier,
                   [&](const BodyParams& own) { return Screw{gravity * own.mass, {}}; });
    return;
  }
  const Mat3d inertia = to_double(to_matrix(body.inertia));
  const Vec3d spin = unrotate(q, to_double(body.motion.angular_velocity));
  const Vec3d spin_rate = inverse(inertia) * (net.angular - cross(spin, inertia * spin));
  const Vec3d acceleration = net.linear / body.mass;
  load_each_leaf(d, carrier, [&](const BodyParams& own) {
    const Vec3d arm = to_double(own.center_of_mass) - to_double(body.local_center);
    const Mat3d own_inertia = to_double(own.inertia);
    return Screw{(acceleration + cross(spin_rate, arm) + cross(spin, cross(spin, arm))) * -own.mass,
                 -(own_inertia * spin_rate + cross(spin, own_inertia * spin))};
  });
}

/// Whether the load on some chunk has changed by more than a small share of its own and the mean.
KILN_HOST_DEVICE inline bool have_loads_changed(const Destructible& d, std::int32_t carrier) {
  const auto size = [&](std::int32_t chunk, const Screw& load) {
    const Screw own = levered(load, -d.from_origin(d.chunk(chunk).centroid));
    return max_component(abs(own.linear)) + max_component(abs(own.angular)) / d.chunk(chunk).width;
  };
  double sum = 0;
  double count = 0;
  double excess = 0;
  d.for_members(carrier, [&](std::int32_t chunk) {
    const Screw& solved = d.state(chunk).solved_force;
    const double own = settled_load_share * size(chunk, solved);
    sum += own;
    count += 1;
    excess = max(excess, size(chunk, d.work(chunk).force - solved) - own);
  });
  return excess > sum / count;
}

/// Gives each chunk its `place` and its `node`. Chunks share a node if bonds join them within one
/// run of 2^reduction places.
KILN_HOST_DEVICE inline void add_chunk_nodes(const Destructible& d, std::int32_t carrier,
                                             SpringNetwork& network) {
  const auto lead = [&](std::int32_t place) {
    while (network.node(place).group != place) place = network.node(place).group;
    return place;
  };
  std::int32_t places = 0;
  d.for_members(carrier, [&](std::int32_t chunk) {
    d.work(chunk).place = network.node(places).group = places;
    ++places;
  });
  std::int32_t level = d.params.reduction;
  while (level > 0 && places >> level < least_reduced_nodes) --level;
  if (level > 0) {
    d.for_island_bonds(carrier, [&](std::int32_t bond) {
      if (d.bond(bond).chunk_b == no_chunk) return;
      const std::int32_t a = lead(d.work(d.bond(bond).chunk_a).place);
      const std::int32_t b = lead(d.work(d.bond(bond).chunk_b).place);
      if (a >> level == b >> level) network.node(max(a, b)).group = min(a, b);
    });
  }
  // A group's first place comes before its others, so it can pass on the node's number as ~node.
  d.for_members(carrier, [&](std::int32_t chunk) {
    ChunkWork& work = d.work(chunk);
    std::int32_t& group = network.node(work.place).group;
    group =
        group == work.place ? ~network.add_node(d.state(chunk).strain) : network.node(group).group;
    work.node = ~group;
    network.add_load(work.node, work.force);
  });
}

KILN_INLINE std::int32_t node_of(const Destructible& d, std::int32_t chunk) {
  if (chunk == no_chunk) return SpringNetwork::world;
  return d.work(chunk).node;
}

/// A bond within a node takes the mean stress, by area, of those around the node. Balancing the
/// node's chunks instead would force their whole load through whichever bond joins them.
KILN_HOST_DEVICE inline void fill_stress_within_nodes(const Destructible& d, std::int32_t carrier,
                                                      const SpringNetwork& network) {
  // The solve is over, so a node's `direction` is free to hold its sums of force and area.
  const auto sums = [&](std::int32_t chunk) -> Screw& {
    return network.node(d.work(chunk).node).direction;
  };
  d.for_members(carrier, [&](std::int32_t chunk) { sums(chunk) = {}; });
  d.for_members(carrier, [&](std::int32_t chunk) {
    d.for_bonds_of(chunk, [&](std::int32_t bond, std::int32_t other) {
      if (node_of(d, other) == node_of(d, chunk)) return;
      const Screw unit{to_double(d.bond_state(bond).stress), {1, 0, 0}};
      sums(chunk) = sums(chunk) + unit * d.bond(bond).area;
    });
  });
  d.for_island_bonds(carrier, [&](std::int32_t index) {
    const BondParams& bond = d.bond(index);
    if (node_of(d, bond.chunk_a) != node_of(d, bond.chunk_b)) return;
    const Screw& around = sums(bond.chunk_a);
    d.bond_state(index).stress = to_float(around.linear / around.angular.x);
  });
}

/// Sets the stress in an island's bonds from each chunk's `force`.
KILN_HOST_DEVICE inline void solve_island(const Destructible& d, std::int32_t carrier) {
  SpringNetwork network(d);
  add_chunk_nodes(d, carrier, network);
  d.for_members(carrier, [&](std::int32_t chunk) {
    const std::int32_t node = d.work(chunk).node;
    d.for_bonds_of(chunk, [&](std::int32_t bond, std::int32_t other) {
      if (node_of(d, other) < node) network.add_bond(d, d.bond(bond), node, node_of(d, other));
    });
  });
  d.island(carrier).unsettled = network.solve() ? 0 : 1;

  d.for_members(carrier, [&](std::int32_t chunk) {
    d.state(chunk).strain = network.strain(d.work(chunk).node);
    d.state(chunk).solved_force = d.work(chunk).force;
  });
  d.for_island_bonds(carrier, [&](std::int32_t index) {
    const BondParams& bond = d.bond(index);
    const Screw opening =
        network.strain(node_of(d, bond.chunk_b)) - network.strain(node_of(d, bond.chunk_a));
    d.bond_state(index).stress = bond_stress(d, bond, opening);
  });
  if (d.params.reduction > 0) fill_stress_within_nodes(d, carrier, network);
}

}  // namespace kiln

// How stress wears and breaks an island's bonds, and how impacts harm its chunks.
#pragma once

#include "simulate/destruction/health.h"
#include "simulate/destruction/stress.h"

namespace kiln {

/// How far a stress is from the elastic limit (0) to the strength (1).
KILN_INLINE double yield_share(double stress, double elastic_limit, double strength) {
  if (!(stress > elastic_limit)) return 0;
  return stress < strength ? (stress - elastic_limit) / (strength - elastic_limit) : 1;
}

/// Wears the bonds that are past the elastic limit, for `time`. Returns whether there are any.
KILN_HOST_DEVICE inline bool wear_bonds(const Destructible& d, std::int32_t carrier, double time) {
  const DestructibleParams& material = d.params;
  if (material.elastic_limit == material.strength) return false;
  bool worn = false;
  d.for_island_bonds(carrier, [&](std::int32_t index) {
    BondState& bond = d.bond_state(index);
    double share = 0;
    for (int kind = 0; kind < 3; ++kind) {
      share = max(share, yield_share(bond.stress[kind], material.elastic_limit[kind],
                                     material.strength[kind]));
    }
    if (share == 0) return;
    // What little is left bears nothing, so it breaks as any overloaded bond does.
    bond.health = max(bond.health - material.damage_rate * share * time, least_health);
    worn = true;
  });
  return worn;
}

/// Stress over what the bond can still bear.
KILN_INLINE double bond_overload(const Destructible& d, std::int32_t index) {
  const BondState& bond = d.bond_state(index);
  const Vec3d stress = to_double(bond.stress);
  const Vec3f& strength = d.params.strength;
  return max(max(stress.x / strength.x, stress.y / strength.y), stress.z / strength.z) /
         bond.health;
}

KILN_INLINE void scale_stress(BondState& bond, double factor) {
  bond.stress = to_float(to_double(bond.stress) * factor);
}

/// Breaks the overloaded bonds whose excess is at least `share` of the worst. An impact is quick,
/// and takes all above the square root of the worst overload. Returns that overload.
KILN_HOST_DEVICE inline double break_worst_bonds(const Destructible& d, std::int32_t carrier,
                                                 double share) {
  double worst = 0;
  d.for_island_bonds(carrier,
                     [&](std::int32_t bond) { worst = max(worst, bond_overload(d, bond)); });
  if (!(worst > 1)) return worst;
  const bool impacted = d.island_work(carrier).impacted != 0;
  const double least = min(share * (worst - 1), (impacted ? sqrt(worst) : worst) - 1);
  d.for_island_bonds(carrier, [&](std::int32_t bond) {
    const double overload = bond_overload(d, bond);
    if (!(overload > 1) || overload - 1 < least) return;
    scale_stress(d.bond_state(bond), 1 / overload);
    break_bond(d, bond, impacted ? BreakCause::impact : BreakCause::stress);
  });
  return worst;
}

/// The worst bonds break first, since their crack may relieve the rest. The load then falls on
/// those that are left, until the island splits.
KILN_HOST_DEVICE inline void stress_island(const Destructible& d, std::int32_t carrier) {
  IslandState& island = d.island(carrier);
  IslandWork& work = d.island_work(carrier);
  if (island.pins == 0 && d.work(work.first_member).next_member == no_chunk) return;
  const bool awake = d.body(carrier).asleep == 0;
  if (awake) find_island_loads(d, carrier);
  if (awake && (island.unsettled != 0 || have_loads_changed(d, carrier))) {
    solve_island(d, carrier);
  } else if (island.creeping == 0) {
    return;
  }
  const bool impacted = work.impacted != 0;
  const double time = impacted ? double{d.params.impact_time} : d.w.settings.dt;
  island.creeping = wear_bonds(d, carrier, time) ? 1 : 0;

  constexpr int rounds = 6;
  const double shares[rounds] = {0.95, 0.8, 0.5, 0.25, 0, 0};
  double worst = 0;
  double borne = 0;  // The share of the load that the strongest round withstood.
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) solve_island(d, carrier);
    worst = break_worst_bonds(d, carrier, shares[round]);
    if (!(worst > 1)) break;
    borne = max(borne, 1 / worst);
    if (work.split != 0 || !awake) break;
  }
  if (worst > 1) {
    // The load was never reached, so the bonds that are left show no more than they can bear.
    if (impacted) work.carried_share = static_cast<float>(borne);
    d.for_island_bonds(carrier, [&](std::int32_t bond) {
      const double excess = max(1 / double{work.carried_share}, bond_overload(d, bond));
      scale_stress(d.bond_state(bond), 1 / excess);
    });
  }
  if (island.creeping != 0 || (awake && island.unsettled != 0)) d.status().restless = 1;
}

/// An impact crushes a leaf. It splits a chunk that has children, as in the Brazilian test, by a
/// tension of 2 P / (pi A). The damage is that stress over the strength.
KILN_HOST_DEVICE inline void harm_by_impact(const Destructible& d, std::int32_t carrier) {
  IslandWork& island = d.island_work(carrier);
  const DestructibleParams& material = d.params;
  const double borne = island.carried_share;
  const double force_unit =
      borne * material.impact_damage / (material.load_scale * material.impact_time);
  d.for_members(carrier, [&](std::int32_t chunk) {
    double sum = 0;
    double hardest = 0;
    d.for_columns(chunk, [&](std::int32_t column) {
      sum += static_cast<double>(d.load(column).impact);
      hardest = max(hardest, static_cast<double>(d.load(column).impact));
    });
    const int kind = d.is_leaf(chunk) ? 0 : 1;
    const double width = d.chunk(chunk).width;
    const double stress = sum * force_unit / (width * width) * (kind == 0 ? 1 : 2 / pi);
    const double overload = stress / material.strength[kind];
    const double damage = max(overload, 1.0) * yield_share(stress, material.elastic_limit[kind],
                                                           material.strength[kind]);
    if (!(damage > 0) || d.state(chunk).health == 0) return;
    harm_chunk(d, chunk, BreakCause::impact, [&](std::int32_t leaf) {
      return damage * (static_cast<double>(d.load(d.chunk(leaf).column).impact) / hardest);
    });
    if (island.split == 0 || d.state(chunk).health > 0) return;
    island.carried_share = min(island.carried_share, static_cast<float>(borne / overload));
  });
}

}  // namespace kiln

#pragma once

#include "simulate/systems/destruction/model.h"
#include "simulate/systems/destruction/state.h"
#include "simulate/systems/joints/arrays.h"
#include "simulate/systems/plugin/arrays.h"

namespace kiln::destruction {

/// Every counter starts each step at 0.
enum class BreakCounter : std::int32_t {
  split,            ///< Flag: some island splits.
  propagating,      ///< Flag: propagate_minimum() needs another round.
  breaks,           ///< The entries used in Arrays::breaks.
  expired,          ///< Flag: some debris was removed.
  listed_contacts,  ///< The entries used in Arrays::listed_contacts.
  count
};

/// The fractured bodies are the engine's assemblies, so Sizes::assemblies counts them. The records'
/// fields state their units in params.h and state.h.
struct Arrays {
  DestructionSizes destruction_sizes;

  Counters<BreakCounter> break_counters;      ///< [BreakCounter::count]
  Sampled<DestructibleParams> destructibles;  ///< [envs, assemblies]
  Sampled<BondParams> bond_params;            ///< [envs, bonds]
  Sampled<ChunkParams> chunk_params;          ///< [envs, chunks]
  Sampled<DamageParams> damages;              ///< [envs, damages]
  Carried<ChunkState> chunks;                 ///< [envs, chunks]
  Carried<IslandState> chunk_islands;         ///< [envs, bodies]
  Carried<BondState> bonds;                   ///< [envs, bonds]

  StartScratch<ChunkWork> chunk_work;                ///< [envs, chunks]
  StartScratch<DestructibleWork> destructible_work;  ///< [envs, assemblies]
  Scratch<IslandWork> island_work;                   ///< [slots]
  Scratch<StressNode> stress_nodes;                  ///< [envs, 2 chunks]
  Scratch<Spring> springs;                           ///< [envs, bonds]
  Scratch<BreakReport> breaks;                       ///< [envs x (bonds + chunks)], in no order.
  Scratch<SharedFraction> kept_fractions;            ///< [slots]. Impulse kept by rollback, 0 to 1.
  Scratch<std::int32_t> previous_values;             ///< [slots]. See propagate_minimum().
  Scratch<Range> contact_lists;            ///< [slots]. Each body's run of `listed_contacts`.
  Scratch<ListedContact> listed_contacts;  ///< [2 contacts]

  void list(const Sizes& n, ArrayList& list) {
    const DestructionSizes& own = destruction_sizes;
    list.add(break_counters);
    list.add(destructibles, n.assemblies);
    list.add(bond_params, own.bonds);
    list.add(chunk_params, own.chunks);
    list.add(damages, own.damages);
    list.add(chunks, own.chunks);
    list.add(chunk_islands, n.bodies);
    list.add(bonds, own.bonds);
    list.add(chunk_work, own.chunks);
    list.add(destructible_work, n.assemblies);
    list.add(island_work, n.body_slots());
    list.add(stress_nodes, 2 * n.envs * own.chunks);
    list.add(springs, n.envs * own.bonds);
    list.add(breaks, n.envs * (own.bonds + own.chunks));
    list.add(kept_fractions, n.body_slots());
    list.add(previous_values, n.body_slots());
    list.add(contact_lists, n.body_slots());
    list.add(listed_contacts, 2 * n.contacts);
  }
};

inline const auto& counters_for(const Arrays& w, BreakCounter /*name*/) { return w.break_counters; }

struct View : Join<Contacts, joints::Arrays, plugin::Arrays, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

}  // namespace kiln::destruction

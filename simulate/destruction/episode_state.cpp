#include "simulate/destruction/episode_state.h"

#include <algorithm>
#include <vector>

#include "simulate/destruction/islands.h"
#include "simulate/destruction/loads.h"

namespace kiln {
namespace {

void start_destructible(const Destructible& d) {
  const Range columns = d.params.bodies;
  std::fill_n(&d.w.chunk_owners[columns.first], columns.count, d.index + 1);
  for (std::int32_t bond = 0; bond < d.params.bonds.count; ++bond) {
    d.bond_state(bond).health = d.bond(bond).area > 0 ? 1 : 0;
  }
  for (std::int32_t chunk = 0; chunk < d.params.chunk_count; ++chunk) {
    d.state(chunk).health = 1;
    d.work(chunk).moved = 1;
  }
  for (std::int32_t chunk = 0; chunk < d.params.chunk_count; ++chunk) {
    if (d.work(chunk).moved != 0 && d.is_whole(chunk)) make_island(d, LoosePiece(d, chunk));
  }
  for (std::int32_t column = columns.first; column < columns.end(); ++column) {
    if (d.carrier(column) != column) d.body(column) = absent_body();
  }
}

bool is_destructible_sound(const Destructible& d) {
  bool sound = true;
  for (std::int32_t chunk = 0; chunk < d.params.chunks.count; ++chunk) {
    const double health = d.state(chunk).health;
    const std::int32_t parent = d.chunk(chunk).parent;
    sound = sound && health >= 0 && (health > 0 || parent < 0 || d.state(parent).health == 0);
    d.for_bonds_of(chunk, [&](std::int32_t /*bond*/, std::int32_t other) {
      sound = sound && d.is_whole(chunk) &&
              (other == no_chunk || d.carrier_of(other) == d.carrier_of(chunk));
    });
  }
  for (std::int32_t bond = 0; bond < d.params.bonds.count; ++bond) {
    sound = sound && (d.bond_state(bond).health == 0 || d.bond(bond).area > 0);
  }
  return sound;
}

}  // namespace

void build_first_islands(const Arrays& episode, const Params& params) {
  std::ranges::copy(params.chunks, episode.chunk_params.begin());
  std::ranges::copy(params.damages, episode.damages.begin());
  std::vector<ChunkWork> chunk_work(params.chunks.size());
  std::vector<DestructibleWork> destructible_work(params.destructibles.size());
  Arrays with_scratch = episode;
  with_scratch.chunk_work = span_of(chunk_work);
  with_scratch.destructible_work = span_of(destructible_work);
  for (std::int32_t index = 0; index < episode.sizes.destructibles; ++index) {
    start_destructible({with_scratch, index});
  }
}

bool are_islands_sound(const Arrays& episode) {
  for (std::int32_t column = 0; column < episode.sizes.bodies; ++column) {
    const std::int32_t carrier = episode.carriers[column];
    const std::int32_t owner = destructible_of(episode, 0, column);
    if (carrier == column) continue;
    if (owner < 0 || destructible_of(episode, 0, carrier) != owner ||
        episode.carriers[carrier] != carrier || episode.bodies[column].type != BodyType::absent) {
      return false;
    }
  }
  for (std::int32_t index = 0; index < episode.sizes.destructibles; ++index) {
    if (!is_destructible_sound({episode, index})) return false;
  }
  return true;
}

}  // namespace kiln

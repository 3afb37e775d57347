#include "io/render/chunk_gauge.h"

#include <algorithm>
#include <set>
#include <utility>

namespace kiln {

ChunkGauge::ChunkGauge(const RecordedEpisode& episode) : episode_(episode) {
  std::set<std::pair<std::string, std::int32_t>> supports;
  for (std::size_t body = 0; body < episode.bodies.size(); ++body) {
    if (!episode.bodies[body].chunk) continue;
    const ChunkRecords& chunk = *episode.bodies[body].chunk;
    if (supports.emplace(chunk.group, chunk.lineage.back()).second) bond_carriers_.push_back(body);
    if (channels_.contains(chunk.group)) continue;
    channels_.emplace(chunk.group, Channels{{episode.recording, chunk.group + "/bond_health"},
                                            {episode.recording, chunk.group + "/bond_stress"},
                                            {episode.recording, chunk.group + "/chunk_health"}});
  }
}

bool ChunkGauge::has_bond_records() const {
  return has_chunks() && std::ranges::all_of(channels_, [](const auto& entry) {
           return entry.second.bond_health.is_recorded() && entry.second.bond_stress.is_recorded();
         });
}

std::vector<HalfBond> ChunkGauge::half_bonds(const PosedFrame& frame) const {
  std::vector<HalfBond> halves;
  for (const std::size_t body : bond_carriers_) {
    if (!frame.poses[body]) continue;
    const ChunkRecords& chunk = *episode_.bodies[body].chunk;
    for (const ChunkBond& bond : chunk.bonds) {
      if (bond_health(frame, chunk, bond.index) <= 0) continue;
      halves.push_back({&chunk, bond.index,
                        transform(*frame.poses[body], to_double(chunk.centroid)),
                        transform(*frame.poses[body], to_double(bond.centroid))});
    }
  }
  return halves;
}

double ChunkGauge::bond_health(const Frame& frame, const ChunkRecords& chunk,
                               std::int32_t bond) const {
  return channels_.at(chunk.group).bond_health.number(frame, bond);
}

Vec3d ChunkGauge::bond_stress(const Frame& frame, const ChunkRecords& chunk,
                              std::int32_t bond) const {
  return channels_.at(chunk.group).bond_stress.vector(frame, bond);
}

double ChunkGauge::bond_load(const Frame& frame, const ChunkRecords& chunk,
                             std::int32_t bond) const {
  const Vec3d stress = bond_stress(frame, chunk, bond);
  const Vec3f& strength = chunk.strength;
  return max_component(Vec3d{stress.x / strength.x, stress.y / strength.y, stress.z / strength.z});
}

double ChunkGauge::chunk_load(const Frame& frame, const ChunkRecords& chunk) const {
  double most = 0;
  for (const ChunkBond& bond : chunk.bonds) most = max(most, bond_load(frame, chunk, bond.index));
  return most;
}

double ChunkGauge::chunk_health(const Frame& frame, const ChunkRecords& chunk) const {
  double least = 1;
  for (const ChunkBond& bond : chunk.bonds)
    least = min(least, bond_health(frame, chunk, bond.index));
  for (const std::int32_t own : chunk.lineage)
    least = min(least, channels_.at(chunk.group).chunk_health.number(frame, own));
  return least;
}

}  // namespace kiln

// What a recording says of the chunks and bonds of fractured bodies.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/render/recorded_episode.h"

namespace kiln {

/// The part of an unbroken bond or pin that one chunk carries. Points are in the world.
struct HalfBond {
  const ChunkRecords* chunk = nullptr;
  std::int32_t index = 0;
  Vec3d chunk_centroid{};
  Vec3d face_centroid{};
};

/// Each reading throws InputError if the recording lacks the channel that it needs.
class ChunkGauge {
 public:
  explicit ChunkGauge(const RecordedEpisode& episode);

  bool has_chunks() const { return !channels_.empty(); }
  /// Whether there are chunks, and the health and stress of all their bonds were recorded.
  bool has_bond_records() const;

  std::vector<HalfBond> half_bonds(const PosedFrame& frame) const;
  double bond_health(const Frame& frame, const ChunkRecords& chunk, std::int32_t bond) const;
  /// Compression, tension and shear [Pa].
  Vec3d bond_stress(const Frame& frame, const ChunkRecords& chunk, std::int32_t bond) const;
  /// The largest share of the strength that those three take.
  double bond_load(const Frame& frame, const ChunkRecords& chunk, std::int32_t bond) const;

  /// The largest load of a chunk's bonds.
  double chunk_load(const Frame& frame, const ChunkRecords& chunk) const;
  /// The least among the chunk and its bonds.
  double chunk_health(const Frame& frame, const ChunkRecords& chunk) const;

 private:
  struct Channels {
    RecordedChannel bond_health, bond_stress, chunk_health;
  };

  const RecordedEpisode& episode_;
  std::map<std::string, Channels> channels_;  ///< By group.
  std::vector<std::size_t> bond_carriers_;    ///< The first leaf of each support chunk.
};

}  // namespace kiln

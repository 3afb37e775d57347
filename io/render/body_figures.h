#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/render/figure.h"
#include "simulate/scene/episode.h"

namespace kiln {

struct ChunkBond {
  std::int32_t index = 0;  ///< In bond_health and bond_stress.
  Vec3f centroid{};
};

/// Where a recording says how a leaf chunk fares. Points are in the body's frame.
struct ChunkRecords {
  std::string group;                  ///< Such as "destructibles/wall".
  std::vector<std::int32_t> lineage;  ///< The leaf, and the chunks above it up to its support.
  std::vector<ChunkBond> bonds;       ///< Of that support chunk.
  Vec3f centroid{};                   ///< Likewise.
  Vec3f strength{};
};

/// How one body, one chunk of it, or one wheel looks.
struct BodyLook {
  std::string name;
  std::int32_t number = 0;  ///< Among all the scene's bodies and then its wheels, in any episode.
  bool is_static = false;
  Posed start = Posed::identity();
  Stage parts;                          ///< In the body's frame.
  std::vector<PlacedFigure> colliders;  ///< Likewise, if they were asked for.
  std::optional<ChunkRecords> chunk;
  bool is_wheel = false;  ///< Its pose is recorded under wheels/, not bodies/.
};

/// The bodies of an episode with the sizes and assets that it drew. Triggers are left out.
std::vector<BodyLook> body_looks(const Scene& scene, const SceneModel& built, std::int64_t episode,
                                 bool with_colliders);

}  // namespace kiln

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/render/figure.h"
#include "simulate/scene/scene.h"

namespace kiln {

/// Where a recording says how a leaf chunk fares.
struct ChunkRecords {
  std::string group;                  ///< Such as "destructibles/wall".
  std::vector<std::int32_t> lineage;  ///< The leaf, and the chunks above it up to its support.
  std::vector<std::int32_t> bonds;    ///< Of that support chunk.
  Vec3f strength{};
};

/// How one body, one chunk of it, or one wheel looks.
struct BodyLook {
  std::string name;
  bool is_static = false;
  Posed start = Posed::identity();
  Stage parts;  ///< In the body's frame.
  std::optional<ChunkRecords> chunk;
  bool is_wheel = false;  ///< Its pose is recorded under wheels/, not bodies/.
};

/// The bodies of an episode with the sizes and assets that it drew. Triggers are left out.
std::vector<BodyLook> body_looks(const Scene& scene, std::int64_t episode);

}  // namespace kiln

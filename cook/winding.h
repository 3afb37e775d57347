#pragma once

#include <cstdint>

#include "cook/adjacency.h"
#include "cook/asset.h"

namespace kiln {

struct Winding {
  std::int64_t turned = 0;      ///< Triangles that were reversed.
  std::int32_t inside_out = 0;  ///< Shells that were turned as a whole.
  std::int32_t cavities = 0;
  bool shells_overlap = false;  ///< Closed shells share volume, which their sum counts twice.
};

/// Makes neighbours agree, by the winding that has the larger area. Then turns each outermost
/// closed shell outward, and the shells inside it along with it, so that cavities stay cavities.
/// An open shell is turned if it all but encloses a space that it faces. `rings` are kept up to
/// date.
Winding orient_mesh(Mesh& mesh, Surface& surface, EdgeRings& rings);

}  // namespace kiln

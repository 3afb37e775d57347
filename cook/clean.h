#pragma once

#include "cook/adjacency.h"
#include "cook/asset.h"
#include "cook/cook.h"

namespace kiln {

struct Cleaning {
  Repairs repairs;
  EdgeRings rings;                     ///< The edge rings of the cleaned mesh.
  std::int64_t collapsed_by_weld = 0;  ///< Triangles with an edge within the weld distance.
};

/// Welds a mesh whose identical vertices are merged, and removes degenerate and duplicate triangles
/// and unused vertices. A closed mesh stays closed: welds within one part that would tear it are
/// not made, and nor are those of a mesh that the weld would leave nothing of.
Cleaning clean_mesh(Mesh& mesh, Surface& surface, double weld_distance);

}  // namespace kiln

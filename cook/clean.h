#pragma once

#include "cook/adjacency.h"
#include "cook/asset.h"
#include "cook/cook.h"

namespace kiln {

struct Cleaning {
  Repairs repairs;
  EdgeRings rings;                ///< Of the cleaned mesh.
  std::int64_t weld_victims = 0;  ///< Triangles with an edge that the weld distance would collapse.
};

/// Welds a mesh whose identical vertices are merged, and removes degenerate and duplicate triangles
/// and unused vertices. A closed mesh stays closed: welds within one part that would tear it are
/// not made, and nor are those of a mesh that the weld would leave nothing of.
Cleaning clean_mesh(Mesh& mesh, Surface& surface, double weld_distance);

}  // namespace kiln

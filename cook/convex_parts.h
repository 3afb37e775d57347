// Cuts a mesh by planes into parts that are nearly convex.
#pragma once

#include <vector>

#include "cook/cut_search.h"

namespace kiln {

struct PartingOptions {
  int parts = 1;  ///< Cutting stops at this many. A last cut that frees several may give more.
  /// It also stops once no more than this share of the hulls' volume is empty.
  double emptiness = 0;
  CutStrategy strategy = CutStrategy::thorough;
};

/// The full hulls of the parts, which together cover the mesh. The emptiest part is cut first.
/// A mesh that bounds no volume is a sheet: its hulls cover the surface, and are wholly empty.
std::vector<ConvexHull> convex_parts(const Meshd& mesh, const PartingOptions& options);

}  // namespace kiln

#include "cook/decompose.h"

#include <limits>

#include "cook/convex_parts.h"
#include "cook/covering_hull.h"
#include "cook/hull_merge.h"
#include "cook/solid.h"
#include "core/threads.h"

namespace kiln {
namespace {

double summed_hull_volume(const std::vector<ConvexHull>& hulls) {
  double sum = 0;
  for (const ConvexHull& hull : hulls) sum += hull_volume(hull);
  return sum;
}

/// No one strategy suits every shape, so they compete.
std::vector<ConvexHull> tightest_hulls(const Meshd& mesh, int count) {
  constexpr double tie = 1e-5;
  // Cutting too finely and merging again undoes the early cuts that later ones made needless.
  const int parts = count + count / 2 + 6;
  std::vector<ConvexHull> best;
  double least = std::numeric_limits<double>::infinity();
  for (const CutStrategy strategy :
       {CutStrategy::thorough, CutStrategy::creases, CutStrategy::sharp_creases}) {
    std::vector<ConvexHull> hulls = convex_parts(mesh, {.parts = parts, .strategy = strategy});
    if (hulls.size() == 1) return hulls;
    if (summed_hull_volume(hulls) > (1 + tie) * least) continue;
    hulls = merge_hulls(std::move(hulls), count);
    const double volume = summed_hull_volume(hulls);
    if (volume < (hulls.size() < best.size() ? 1 + tie : 1) * least) {
      least = volume;
      best = std::move(hulls);
    }
  }
  return best;
}

}  // namespace

std::vector<ConvexHull> decompose(const Mesh& mesh, int max_hulls, int max_vertices) {
  std::vector<ConvexHull> hulls = max_hulls == 1 ? std::vector{convex_hull(mesh.vertices)}
                                                 : tightest_hulls(solid_of(mesh).mesh, max_hulls);
  parallel_for(hulls.size(),
               [&](std::size_t i) { hulls[i] = covering_hull(hulls[i], max_vertices); });
  return hulls;
}

}  // namespace kiln

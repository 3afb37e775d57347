#include "cook/decompose.h"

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

/// Cutting too finely and merging again undoes the early cuts that later ones made needless.
std::vector<ConvexHull> tightest_hulls(const Meshd& mesh, int count) {
  const int parts = count + count / 2 + 6;
  std::vector<ConvexHull> best = merge_hulls(convex_parts(mesh, {.parts = parts}), count);
  if (best.size() == 1) return best;
  const double volume = summed_hull_volume(best);
  constexpr double tie = 1e-5;

  std::vector<ConvexHull> boxy =
      convex_parts(mesh, {.parts = parts, .strategy = CutStrategy::creases});
  if (summed_hull_volume(boxy) > (1 + tie) * volume) return best;
  boxy = merge_hulls(std::move(boxy), count);
  const double allowance = boxy.size() < best.size() ? 1 + tie : 1;
  return summed_hull_volume(boxy) < allowance * volume ? boxy : best;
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

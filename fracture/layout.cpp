#include "fracture/layout.h"

#include <algorithm>
#include <tuple>

#include "cook/mass.h"
#include "core/hash.h"
#include "fracture/checks.h"
#include "fracture/cutout.h"
#include "fracture/patterns.h"
#include "fracture/sites.h"
#include "fracture/slices.h"
#include "fracture/voronoi.h"

namespace kiln {
namespace {

/// In their first order, without those that repeat an earlier one.
std::vector<Vec3d> distinct_sites(const std::vector<Vec3d>& sites) {
  std::vector<std::tuple<double, double, double, std::size_t>> sorted;
  sorted.reserve(sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i)
    sorted.emplace_back(sites[i].x, sites[i].y, sites[i].z, i);
  std::ranges::sort(sorted);
  std::vector<bool> repeats(sites.size(), false);
  for (std::size_t k = 1; k < sorted.size(); ++k) {
    const std::size_t i = std::get<3>(sorted[k]);
    repeats[i] = sites[i] == sites[std::get<3>(sorted[k - 1])];
  }
  std::vector<Vec3d> result;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (!repeats[i]) result.push_back(sites[i]);
  }
  return result;
}

std::vector<Vec3d> first_level_sites(const Meshd& mesh, const Boundsd& box,
                                     const FractureOptions& options, RandomStream& random) {
  if (!options.sites.empty()) return distinct_sites(options.sites);
  std::vector<Vec3d> centers;
  if (options.clusters > 0) centers = points_inside(mesh, options.clusters, random);
  if (options.impact) centers.push_back(*options.impact);
  if (centers.empty()) return points_inside(mesh, options.chunks[0], random);
  const double radius = options.radius.value_or(0.1 * max_component(box.size()));
  return points_around(mesh, options.chunks[0], centers, radius, random);
}

/// Without a size, whole courses of bricks about twice as long as high.
std::array<double, 2> brick_size(const Boundsd& box, const FractureOptions& options) {
  const auto [along, up] = brick_axes(box);
  const double length = box.size()[along];
  const double height = box.size()[up];
  if (options.brick) {
    const auto [brick_length, brick_height] = *options.brick;
    check_cell_total((length / brick_length + 1) * (height / brick_height + 1), options, "brick");
    return *options.brick;
  }
  const double count = options.chunks[0];
  const auto nearest = [&](double x) { return static_cast<int>(clamp(x + 0.5, 1.0, count)); };
  const int courses = nearest(sqrt(2 * count * height / length));
  return {length / nearest(count / courses - 0.5), height / courses};
}

}  // namespace

int level_count(const FractureOptions& options) {
  return options.pattern == FracturePattern::slice ? 1 : static_cast<int>(options.chunks.size());
}

std::vector<Cell> lay_out_cells(const Meshd& mesh, const FractureOptions& options, int depth,
                                std::int32_t chunk, std::vector<std::string>& warnings) {
  const Boundsd box = bounds_of(mesh);
  RandomStream random(options.seed, chunk, hash_text("fracture"));
  switch (depth == 0 ? options.pattern : FracturePattern::voronoi) {
    case FracturePattern::slice:
      return slice_cells(box, options, random);
    case FracturePattern::radial:
      return radial_cells(box, options.impact.value_or(box.center()), options.chunks[0],
                          options.jitter.value_or(0.6), random);
    case FracturePattern::cutout:
      if (!options.cutout.empty()) return cutout_cells(box, options, warnings);
      return brick_cells(box, brick_size(box, options), options.jitter.value_or(0), random);
    case FracturePattern::pieces:
      return {Cell{.box = box}};
    case FracturePattern::voronoi:
      break;
  }
  const std::vector<Vec3d> sites = depth == 0 ? first_level_sites(mesh, box, options, random)
                                              : points_inside(mesh, options.chunks[depth], random);
  if (sites.empty()) return {Cell{.box = box}};
  return voronoi_cells(sites, options.stretch, box);
}

}  // namespace kiln

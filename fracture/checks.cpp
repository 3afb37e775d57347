#include "fracture/checks.h"

#include <fmt/core.h>

#include "cook/adjacency.h"
#include "cook/boxes.h"
#include "cook/mass.h"
#include "core/error.h"
#include "core/union_find.h"
#include "fracture/layout.h"

namespace kiln {
namespace {

int bonded_groups(const Asset& asset) {
  DisjointSets groups(asset.chunks.size());
  for (const Bond& bond : asset.bonds) groups.join(bond.chunks[0], bond.chunks[1]);
  int count = 0;
  for (std::int32_t i = 0; i < std::ssize(asset.chunks); ++i) {
    if (asset.chunks[i].support && groups.find(i) == i) ++count;
  }
  return count;
}

void check_cell_counts(std::span<const int> counts, std::string_view name) {
  for (const int count : counts) {
    if (count < 1) {
      throw InputError({}, fmt::format("{} has a count of {}", name, count), "use 1 or more");
    }
  }
}

void check_options_apply(const FractureOptions& options) {
  const auto needs = [](bool is_given, bool applies, std::string_view name, std::string_view what) {
    if (!is_given || applies) return;
    throw InputError({}, fmt::format("{} applies only to {}", name, what),
                     "leave it out, or change the other options");
  };
  const bool is_voronoi = options.pattern == FracturePattern::voronoi;
  const bool is_drawn = is_voronoi && options.sites.empty();
  needs(!options.sites.empty(), is_voronoi, "site", "the voronoi pattern");
  needs(options.clusters != 0, is_drawn, "clusters", "random voronoi sites");
  needs(options.impact.has_value(), is_drawn || options.pattern == FracturePattern::radial,
        "impact", "random voronoi sites and the radial pattern");
  needs(options.radius.has_value(), is_drawn && (options.impact || options.clusters != 0), "radius",
        "voronoi sites round an impact or clusters");
  needs(!(options.stretch == Vec3d{1, 1, 1}), is_voronoi || level_count(options) > 1, "stretch",
        "voronoi cells");
  const bool is_cutout = options.pattern == FracturePattern::cutout;
  const bool has_drawing = !options.cutout.empty();
  needs(options.jitter.has_value(),
        !is_voronoi && !has_drawing && options.pattern != FracturePattern::pieces, "jitter",
        "slices, radial cracks and bricks");
  needs(has_drawing, is_cutout, "cutout", "the cutout pattern");
  needs(options.brick.has_value(), is_cutout && !has_drawing, "brick",
        "the cutout pattern without a drawing");
  needs(options.tile.has_value(), has_drawing, "tile", "a cutout's drawing");
  needs(options.noise.has_value(), options.pattern == FracturePattern::slice, "noise", "slices");
  needs(options.noise_size.has_value(), options.noise.has_value(), "the noise size",
        "slices with noise");
}

void check_option_ranges(const FractureOptions& options) {
  const auto within = [](double value, double low, double high, std::string_view name) {
    if (value >= low && value <= high) return;  // Written so that NaN fails.
    throw InputError({}, fmt::format("{} has the value {:g}", name, value),
                     fmt::format("use one from {:g} to {:g}", low, high));
  };
  constexpr double farthest = 1e9;
  for (int axis = 0; axis < 3; ++axis) {
    within(options.stretch[axis], 1e-3, 1e3, "stretch");
    within(options.impact.value_or(Vec3d{})[axis], -farthest, farthest, "impact");
    for (const Vec3d& site : options.sites) within(site[axis], -farthest, farthest, "site");
  }
  within(options.clusters, 0, 1000, "clusters");
  within(options.radius.value_or(1), 1 / farthest, farthest, "radius");
  within(options.jitter.value_or(0), 0, 1, "jitter");
  for (const double side : options.brick.value_or(std::array{1.0, 1.0})) {
    within(side, 1 / farthest, farthest, "brick");
  }
  for (const double side : options.tile.value_or(std::array{1.0, 1.0})) {
    within(side, 1 / farthest, farthest, "tile");
  }
  within(options.noise.value_or(0), 0, farthest, "noise");
  within(options.noise_size.value_or(1), 1 / farthest, farthest, "the noise size");
  within(options.gap.value_or(1), 1 / farthest, farthest, "gap");
}

}  // namespace

void check_cell_total(double cells, const FractureOptions& options, std::string_view name) {
  constexpr double most_cells = 1e6;
  for (int level = 1; level < level_count(options); ++level) cells *= options.chunks[level];
  if (cells <= most_cells) return;
  throw InputError(
      {}, fmt::format("{} asks for {:.0f} cells, and the limit is {:.0f}", name, cells, most_cells),
      "ask for fewer; counts multiply");
}

void check_fracture_options(const FractureOptions& options) {
  constexpr std::size_t most_levels = 20;
  if (options.pattern == FracturePattern::slice) {
    check_cell_counts(options.slices, "slices");
    const auto [x, y, z] = options.slices;
    check_cell_total(static_cast<double>(x) * y * z, options, "slices");
  } else if (options.chunks.empty() || options.chunks.size() > most_levels) {
    throw InputError({}, fmt::format("chunks has {} levels", options.chunks.size()),
                     fmt::format("give 1 to {} counts, such as 60 or 8,5", most_levels));
  } else {
    check_cell_counts(options.chunks, "chunks");
    check_cell_total(options.chunks[0], options, "chunks");
    check_cell_total(static_cast<double>(options.sites.size()), options, "site");
  }
  check_options_apply(options);
  check_option_ranges(options);
}

void check_fracturable(const Mesh& mesh, FracturePattern pattern) {
  const char* const solidify_remedy =
      pattern == FracturePattern::pieces
          ? "close each piece, or unite them with kiln cook --solidify and use another pattern"
          : "cook it with --solidify, which makes a closed solid of it";
  const EdgeFaults faults = find_edge_faults(mesh.triangles, edge_rings(mesh.triangles));
  if (!faults.open.empty()) {
    throw InputError({},
                     fmt::format("the mesh is open at {} edges, so it has no inside to fracture",
                                 faults.open.size()),
                     solidify_remedy);
  }
  if (!faults.none()) {
    throw InputError({},
                     fmt::format("the mesh is not closed: {} edges are non-manifold or miswound",
                                 faults.nonmanifold.size() + faults.miswound.size()),
                     pattern == FracturePattern::pieces
                         ? "cook it with --pieces, which does not weld them to each other"
                         : "cook it with --solidify, which makes one closed solid of it, or with "
                           "--pieces if it is made of closed parts that touch");
  }
  const MassProperties mass = mass_properties(mesh);
  if (!(mass.volume > 1e-7 * mass.area * max_component(bounds_of(mesh).size()))) {
    throw InputError({}, "the mesh is flat, so it has no inside to fracture", solidify_remedy);
  }
}

void warn_of_mesh(const Mesh& mesh, std::size_t bodies, FracturePattern pattern,
                  std::vector<std::string>& warnings) {
  if (bodies == 1 && pattern == FracturePattern::pieces) {
    warnings.emplace_back("the mesh is in one piece; to cut it, choose another pattern");
  }
  const Boundsf box = bounds_of(mesh);
  const double reach = farthest_coordinate(box);
  if (reach > 100.0 * max_component(box.size())) {
    warnings.push_back(fmt::format(
        "the mesh lies {:.3g} m from the origin, where float32 rounds the chunks' vertices by up "
        "to {:.2g} m; cook with --center",
        reach, reach * 0x1p-24));
  }
}

void warn_of_loose_groups(const Asset& asset, bool is_listed, std::vector<std::string>& warnings) {
  const int groups = bonded_groups(asset);
  if (groups <= 1) return;
  warnings.push_back(fmt::format(
      "the chunks form {} groups with no bond between them{}", groups,
      is_listed ? "" : ", since parts of the mesh lie apart; to bond across a space, set the gap"));
}

}  // namespace kiln

#include "fracture/chunk_hulls.h"

#include <algorithm>
#include <optional>

#include "cook/box_tree.h"
#include "cook/convex_parts.h"
#include "cook/hull_estimate.h"
#include "cook/hull_merge.h"
#include "cook/hull_subset.h"
#include "cook/lists.h"
#include "core/threads.h"
#include "fracture/hull_overlap.h"

namespace kiln {
namespace {

/// Every leaf starts at the first. Those whose hulls reach well into another's move to the next.
constexpr std::array<PartingOptions, 3> hull_fits{
    {{4, 0.25, CutStrategy::quick}, {8, 0.08, CutStrategy::quick}, {16, 0.02, CutStrategy::quick}}};

/// The hull of a part that fills it well enough to need only one. Most parts do, and few of their
/// hulls are ever tested for overlap, so the faces, which cost most, may be left out.
std::optional<ConvexHull> single_hull(const Solid& part, double volume, bool may_overlap,
                                      double emptiness) {
  const std::vector<Vec3d>& points = part.mesh.vertices;
  const double size = max_component(bounds_of(part.mesh).size());
  const bool is_stout = volume > 1e-4 * size * size * size;
  const bool is_cell = !may_overlap && std::ranges::max(part.faces) < 0;
  if (is_stout && is_cell && std::ssize(points) <= chunk_hull_vertices) {
    return ConvexHull{.vertices = points};
  }
  HullEstimate estimate(5e-3 * volume / (size * size));
  estimate.add(points);
  if (volume < (1 - emptiness) * estimate.volume()) return std::nullopt;
  const std::vector<Vec3d> corners = estimate.vertices();
  if (!is_stout || corners.size() < 20) return convex_hull(points, chunk_hull_vertices);
  if (std::ssize(corners) <= chunk_hull_vertices) return ConvexHull{.vertices = corners};
  const std::vector<std::int32_t> chosen = largest_hull_subset(corners, chunk_hull_vertices);
  return ConvexHull{.vertices = items_at<Vec3d>(corners, chosen)};
}

std::vector<ConvexHull> fit_hulls(const Piece& leaf, const PartingOptions& fit) {
  // Smaller hulls only cost time, unless the leaf is made of many such.
  const double least_volume =
      1e-3 * leaf.mass.volume * min(1.0, 16.0 / static_cast<double>(leaf.parts.size() + 1));
  std::vector<ConvexHull> hulls;
  for (const Solid& part : leaf.parts.empty() ? std::span(&leaf.solid, 1) : leaf.parts) {
    const double volume = (leaf.parts.empty() ? leaf.mass : mass_properties(part.mesh)).volume;
    if (volume <= least_volume) continue;
    if (std::optional<ConvexHull> hull =
            single_hull(part, volume, leaf.may_overlap, fit.emptiness)) {
      hulls.push_back(std::move(*hull));
      continue;
    }
    std::vector<ConvexHull> of_part = convex_parts(part.mesh, fit);
    if (std::ssize(of_part) > fit.parts) of_part = merge_hulls(std::move(of_part), fit.parts);
    for (ConvexHull& hull : of_part) {
      if (hull_volume(hull) < least_volume) continue;
      const bool is_small = std::ssize(hull.vertices) <= chunk_hull_vertices;
      hulls.push_back(is_small ? std::move(hull) : convex_hull(hull.vertices, chunk_hull_vertices));
    }
  }
  if (hulls.empty()) hulls.push_back(convex_hull(leaf.solid.mesh.vertices, chunk_hull_vertices));
  return hulls;
}

class LeafHulls {
 public:
  LeafHulls(std::span<const Piece> leaves, double tolerance)
      : leaves_(leaves), margin_(16 * tolerance), hulls_(leaves.size()) {
    parallel_for(leaves.size(),
                 [&](std::size_t i) { hulls_[i] = fit_hulls(leaves[i], hull_fits[0]); });
  }

  void remove_overlaps() {
    if (std::ranges::none_of(leaves_, &Piece::may_overlap)) return;
    std::vector<HullOverlap> hull_overlaps = find_hull_overlaps();
    for (const PartingOptions& fit : std::span(hull_fits).subspan(1)) {
      if (refit(hull_overlaps, fit)) hull_overlaps = find_hull_overlaps();
    }
    // Trimming only shrinks hulls, so it never undoes an earlier trim.
    for (const HullOverlap& overlap : hull_overlaps) {
      if (overlap_volume(at(overlap.a), at(overlap.b), margin_) == 0) continue;
      trim_apart(at(overlap.a), at(overlap.b), chunk_hull_vertices);
    }
  }

  [[nodiscard]] std::vector<std::vector<Hull>> stored() const {
    std::vector<std::vector<Hull>> result(hulls_.size());
    for (std::size_t i = 0; i < hulls_.size(); ++i) {
      for (const ConvexHull& hull : hulls_[i]) result[i].push_back(to_hull(hull));
    }
    return result;
  }

 private:
  struct HullId {
    std::size_t leaf, index;
  };
  struct HullOverlap {
    HullId a, b;
    double volume;
  };

  ConvexHull& at(const HullId& id) { return hulls_[id.leaf][id.index]; }

  std::vector<HullOverlap> find_hull_overlaps() {
    std::vector<HullId> ids;
    std::vector<BoxTree::Item> items;
    for (std::size_t leaf = 0; leaf < hulls_.size(); ++leaf) {
      for (std::size_t index = 0; index < hulls_[leaf].size(); ++index) {
        Boundsf box = Boundsf::empty();
        for (const Vec3d& v : hulls_[leaf][index].vertices) box = merged(box, to_float(v));
        items.push_back({box, static_cast<std::int32_t>(ids.size())});
        ids.push_back({leaf, index});
      }
    }
    const BoxTree tree(items);
    std::vector<std::pair<std::int32_t, std::int32_t>> pairs;
    for (const BoxTree::Item& item : items) {
      if (!leaves_[ids[item.id].leaf].may_overlap) continue;
      tree.for_each_overlap(item.box, [&](std::int32_t other) {
        if (ids[other].leaf == ids[item.id].leaf) return;
        if (item.id < other || !leaves_[ids[other].leaf].may_overlap)
          pairs.emplace_back(item.id, other);
      });
    }
    std::ranges::sort(pairs);
    std::vector<bool> is_paired(ids.size(), false);
    for (const auto& [a, b] : pairs) is_paired[a] = is_paired[b] = true;
    parallel_for(ids.size(), [&](std::size_t i) {
      ConvexHull& hull = at(ids[i]);
      if (is_paired[i] && hull.faces.empty()) hull = convex_hull(hull.vertices);
    });
    std::vector<HullOverlap> hull_overlaps(pairs.size());
    parallel_for(pairs.size(), [&](std::size_t i) {
      const HullId a = ids[pairs[i].first];
      const HullId b = ids[pairs[i].second];
      hull_overlaps[i] = {a, b, overlap_volume(at(a), at(b), margin_)};
    });
    std::erase_if(hull_overlaps, [](const HullOverlap& overlap) { return overlap.volume == 0; });
    return hull_overlaps;
  }

  /// Fits new hulls to the leaves that overlap deeply. Returns whether there were any.
  bool refit(const std::vector<HullOverlap>& hull_overlaps, const PartingOptions& fit) {
    constexpr double deep_share = 0.02;
    std::vector<bool> chosen(hulls_.size(), false);
    for (const HullOverlap& overlap : hull_overlaps) {
      if (overlap.volume >
          deep_share * min(hull_volume(at(overlap.a)), hull_volume(at(overlap.b)))) {
        chosen[overlap.a.leaf] = chosen[overlap.b.leaf] = true;
      }
    }
    parallel_for(hulls_.size(), [&](std::size_t i) {
      if (chosen[i]) hulls_[i] = fit_hulls(leaves_[i], fit);
    });
    return std::ranges::count(chosen, true) > 0;
  }

  std::span<const Piece> leaves_;
  double margin_;
  std::vector<std::vector<ConvexHull>> hulls_;
};

}  // namespace

std::vector<std::vector<Hull>> chunk_hulls(std::span<const Piece> leaves, double tolerance) {
  LeafHulls hulls(leaves, tolerance);
  hulls.remove_overlaps();
  return hulls.stored();
}

}  // namespace kiln

#include "cook/clean.h"

#include <algorithm>
#include <cfloat>
#include <map>
#include <ranges>
#include <set>

#include "cook/mesh_edit.h"
#include "cook/slivers.h"
#include "cook/weld.h"
#include "core/union_find.h"

namespace kiln {
namespace {

bool winds_upward(const Triangle& t) {
  return static_cast<int>(t[0] < t[1]) + static_cast<int>(t[1] < t[2]) +
             static_cast<int>(t[2] < t[0]) ==
         2;
}

struct DuplicateTriangles {
  std::vector<bool> is_copy;
  std::vector<std::int32_t> two_sided;  ///< Originals that have a copy facing the other way.
};

DuplicateTriangles find_duplicate_triangles(const std::vector<Triangle>& triangles,
                                            const EdgeRings& rings) {
  // A triangle and its copy share every edge, so one edge shows whether there can be a copy.
  std::vector<std::pair<Triangle, std::int32_t>> suspects;
  for (std::int32_t t = 0; t < std::ssize(triangles); ++t) {
    const std::int32_t edge = 3 * t;
    const std::int32_t twin = rings[edge];
    if (twin == edge) continue;
    if (rings[twin] == edge && edge_apex(triangles, twin) != triangles[t][2]) continue;
    std::ranges::sort(suspects.emplace_back(triangles[t], t).first);
  }
  std::ranges::sort(suspects);

  DuplicateTriangles found{.is_copy = std::vector<bool>(triangles.size())};
  for (std::size_t first = 0, i = 1; i < suspects.size(); ++i) {
    if (suspects[i].first != suspects[first].first) {
      first = i;
      continue;
    }
    const std::int32_t original = suspects[first].second;
    found.is_copy[suspects[i].second] = true;
    if (winds_upward(triangles[original]) != winds_upward(triangles[suspects[i].second])) {
      found.two_sided.push_back(original);
    }
  }
  return found;
}

/// A collapsing edge can fold a closed surface flat, into a fin of back-to-back triangles. Keeping
/// one side of the fin would open the mesh, so both go, if the surface is whole without them.
void mark_folded_fins(const std::vector<Triangle>& triangles, const EdgeRings& rings,
                      const std::vector<bool>& collapsed_at, DuplicateTriangles& duplicates) {
  std::vector<bool> is_fin(triangles.size());
  for (const std::int32_t t : duplicates.two_sided) is_fin[t] = true;
  DisjointSets fins(triangles.size());
  constexpr std::uint8_t folded = 1;
  constexpr std::uint8_t attached = 2;
  constexpr std::uint8_t needed = 4;
  std::vector<std::uint8_t> facts(triangles.size(), 0);
  for (std::int32_t last = 0; last < std::ssize(rings); ++last) {
    if (rings[last] >= last) continue;
    std::int32_t fin = -1;
    int others = 0;
    std::int32_t edge = last;
    do {
      edge = rings[edge];
      const std::int32_t t = edge / 3;
      if (is_fin[t] && fin < 0) fin = t;
      if (is_fin[t]) fins.join(fin, t);
      if (!is_fin[t] && !duplicates.is_copy[t]) ++others;
    } while (edge != last);
    if (fin < 0) continue;
    if (collapsed_at[edge_start(triangles, last)] || collapsed_at[edge_end(triangles, last)]) {
      facts[fin] |= folded;
    }
    if (others > 0) facts[fin] |= others % 2 == 0 ? attached : needed;
  }
  for (const std::int32_t t : duplicates.two_sided) facts[fins.find(t)] |= facts[t];
  for (const std::int32_t t : duplicates.two_sided) {
    if (facts[fins.find(t)] == (folded | attached)) duplicates.is_copy[t] = true;
  }
}

/// Removes the triangles with a repeated corner and the duplicates. Vertices keep their numbers.
Cleaning remove_redundant_triangles(Mesh& mesh, Surface& surface) {
  Cleaning cleaning;
  std::vector<bool> collapsed(mesh.triangles.size());
  std::vector<bool> collapsed_at(mesh.vertices.size());
  for (std::size_t t = 0; t < collapsed.size(); ++t) {
    const Triangle& corners = mesh.triangles[t];
    if (!has_repeated_corner(corners)) continue;
    collapsed[t] = true;
    collapsed_at[corners[0] == corners[1] ? corners[0] : corners[2]] = true;
    ++cleaning.repairs.degenerate;
  }
  if (cleaning.repairs.degenerate > 0) remove_triangles(mesh, surface, collapsed);

  cleaning.rings = edge_rings(mesh.triangles);
  DuplicateTriangles duplicates = find_duplicate_triangles(mesh.triangles, cleaning.rings);
  if (cleaning.repairs.degenerate > 0 && !duplicates.two_sided.empty()) {
    mark_folded_fins(mesh.triangles, cleaning.rings, collapsed_at, duplicates);
  }
  if (std::ranges::find(duplicates.is_copy, true) != duplicates.is_copy.end()) {
    cleaning.repairs.duplicate = remove_triangles(mesh, surface, duplicates.is_copy);
    cleaning.rings = edge_rings(mesh.triangles);
  }
  return cleaning;
}

void move_corners_to_targets(Mesh& mesh, const std::vector<std::int32_t>& targets) {
  for (Triangle& triangle : mesh.triangles) {
    for (std::int32_t& corner : triangle) corner = targets[corner];
  }
}

/// The ends of the edges that do not have two triangles, once redundant triangles are gone.
struct TornVertices {
  std::vector<std::int32_t> vertices;
  bool nothing_left = false;
};

TornVertices torn_vertices(Mesh mesh) {
  Surface none;
  const Cleaning cleaning = remove_redundant_triangles(mesh, none);
  const EdgeFaults faults = find_edge_faults(mesh.triangles, cleaning.rings);
  TornVertices torn{.nothing_left = mesh.triangles.empty()};
  for (const auto* edges : {&faults.open, &faults.nonmanifold}) {
    for (const std::int32_t edge : *edges) {
      torn.vertices.push_back(edge_start(mesh.triangles, edge));
      torn.vertices.push_back(edge_end(mesh.triangles, edge));
    }
  }
  return torn;
}

/// Takes back the welds that fold a part onto itself and thereby tear a closed mesh.
void spare_tearing_welds(const Mesh& mesh, const std::vector<bool>& folds,
                         std::vector<std::int32_t>& targets) {
  constexpr int max_rounds = 4;
  for (int round = 0;; ++round) {
    Mesh welded = mesh;
    move_corners_to_targets(welded, targets);
    const TornVertices torn = torn_vertices(std::move(welded));
    std::vector<bool> spared(targets.size(), torn.nothing_left);
    for (const std::int32_t vertex : torn.vertices) spared[vertex] = folds[vertex];
    if (std::ranges::find(spared, true) == spared.end()) return;
    if (round == 0 && !torn.nothing_left && !torn_vertices(mesh).vertices.empty()) return;
    if (round == max_rounds) spared = folds;
    for (std::int32_t v = 0; v < std::ssize(targets); ++v) {
      if (spared[targets[v]]) targets[v] = v;
    }
    if (round == max_rounds || torn.nothing_left) return;
  }
}

/// Moves spared vertices that share a position apart, by the least that float32 allows.
void part_coincident_vertices(Mesh& mesh, const std::vector<std::int32_t>& spared) {
  std::map<std::array<float, 3>, float> next_free_x;
  std::set<std::array<float, 3>> taken;
  for (const std::int32_t v : spared) {
    auto& [x, y, z] = mesh.vertices[v];
    const float step = max(max_component(abs(mesh.vertices[v])), 1e-6F) * FLT_EPSILON;
    float& free_x = next_free_x.try_emplace({x, y, z}, x).first->second;
    while (!taken.insert({free_x, y, z}).second) free_x += 2 * step;
    x = free_x;
  }
}

/// For each target: whether a vertex of its own connected part is welded to it.
std::vector<bool> welds_within_one_part(const Mesh& mesh,
                                        const std::vector<std::int32_t>& targets) {
  DisjointSets parts(targets.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    parts.join(a, b);
    parts.join(a, c);
  }
  std::vector<bool> folds(targets.size());
  for (std::int32_t v = 0; v < std::ssize(targets); ++v) {
    if (targets[v] != v && parts.find(v) == parts.find(targets[v])) folds[targets[v]] = true;
  }
  return folds;
}

struct WeldCounts {
  std::int64_t merged = 0;
  std::int64_t moved = 0;  ///< Those merged that were not already at their target.
  std::int64_t collapsed = 0;
};

WeldCounts weld_near_vertices(Mesh& mesh, double distance) {
  const std::vector<std::int32_t> nearest = weld_targets(mesh.vertices, distance);
  if (std::ranges::equal(nearest, std::views::iota(0, static_cast<std::int32_t>(nearest.size()))))
    return {};

  WeldCounts counts;
  for (const Triangle& t : mesh.triangles) {
    const Triangle welded{nearest[t[0]], nearest[t[1]], nearest[t[2]]};
    if (has_repeated_corner(welded) && !has_repeated_corner(t)) ++counts.collapsed;
  }
  const std::vector<bool> folds = welds_within_one_part(mesh, nearest);
  std::vector<std::int32_t> targets = nearest;
  if (std::ranges::find(folds, true) != folds.end()) spare_tearing_welds(mesh, folds, targets);
  std::vector<std::int32_t> spared;
  for (std::int32_t v = 0; v < std::ssize(targets); ++v) {
    if (targets[v] == v && folds[nearest[v]]) spared.push_back(v);
    if (targets[v] != v) ++counts.merged;
    if (mesh.vertices[targets[v]] != mesh.vertices[v]) ++counts.moved;
  }
  part_coincident_vertices(mesh, spared);
  move_corners_to_targets(mesh, targets);
  return counts;
}

/// Adds to `total`. Returns whether another pass could find more to do.
bool run_cleaning_pass(Mesh& mesh, Surface& surface, double weld_distance, Cleaning& total) {
  const WeldCounts weld = weld_near_vertices(mesh, weld_distance);
  auto [repairs, rings, collapsed] = remove_redundant_triangles(mesh, surface);
  const std::int64_t slivers = mend_slivers(mesh, surface);
  total.rings = slivers > 0 ? edge_rings(mesh.triangles) : std::move(rings);
  total.collapsed_by_weld = max(total.collapsed_by_weld, weld.collapsed);
  total.repairs.welded += weld.moved;
  total.repairs.degenerate += repairs.degenerate + slivers;
  total.repairs.duplicate += repairs.duplicate;
  if (!repairs.any() && slivers + weld.merged == 0) return false;
  total.repairs.unreferenced += remove_unused_vertices(mesh) - weld.merged;
  return slivers + weld.collapsed > 0;
}

}  // namespace

Cleaning clean_mesh(Mesh& mesh, Surface& surface, double weld_distance) {
  // Mending a sliver can let a spared weld go ahead. Cooking again must find nothing of the kind.
  constexpr int max_passes = 8;
  Cleaning cleaning;
  cleaning.repairs.unreferenced = remove_unused_vertices(mesh);  // They must not chain a weld.
  for (int pass = 0; pass < max_passes; ++pass) {
    if (!run_cleaning_pass(mesh, surface, weld_distance, cleaning)) break;
  }
  return cleaning;
}

}  // namespace kiln

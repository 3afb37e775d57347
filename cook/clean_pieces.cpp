#include "cook/clean_pieces.h"

#include <utility>

#include "cook/mesh_edit.h"
#include "cook/weld.h"
#include "core/union_find.h"

namespace kiln {
namespace {

/// A closed piece uses each of its edges an even number of times, so the triangles at an edge pair
/// off in the order in which they come.
void pair_off_edges(const std::vector<Triangle>& triangles, std::vector<bool>& is_paired,
                    DisjointSets& pieces) {
  const EdgeRings rings = edge_rings(triangles);
  for (std::int32_t half = 0; half < std::ssize(rings); ++half) {
    if (is_paired[half] || edge_start(triangles, half) == edge_end(triangles, half)) continue;
    std::int32_t twin = rings[half];
    while (twin > half && is_paired[twin]) twin = rings[twin];
    if (twin <= half) continue;
    is_paired[half] = is_paired[twin] = true;
    pieces.join(half / 3, twin / 3);
  }
}

std::vector<std::vector<std::int32_t>> triangles_by_piece(const Mesh& mesh, double weld_distance) {
  DisjointSets pieces(mesh.triangles.size());
  std::vector<bool> is_paired(3 * mesh.triangles.size(), false);
  pair_off_edges(mesh.triangles, is_paired, pieces);
  const std::vector<std::int32_t> targets = weld_targets(mesh.vertices, weld_distance);
  std::vector<Triangle> welded = mesh.triangles;
  for (Triangle& t : welded) t = {targets[t[0]], targets[t[1]], targets[t[2]]};
  pair_off_edges(welded, is_paired, pieces);

  std::vector<std::vector<std::int32_t>> lists;
  std::vector<std::size_t> list_of(welded.size());
  for (std::int32_t t = 0; t < std::ssize(welded); ++t) {
    if (pieces.find(t) == t) {
      list_of[t] = lists.size();
      lists.emplace_back();
    } else {
      list_of[t] = list_of[pieces.find(t)];
    }
    lists[list_of[t]].push_back(t);
  }
  return lists;
}

void copy_look(const Surface& from, std::size_t triangle, Surface& to) {
  if (!from.uvs.empty()) to.uvs.push_back(from.uvs[triangle]);
  if (!from.normals.empty()) to.normals.push_back(from.normals[triangle]);
  if (!from.material.empty()) to.material.push_back(from.material[triangle]);
}

}  // namespace

Cleaning clean_pieces(Mesh& mesh, Surface& surface, double weld_distance) {
  Cleaning total;
  total.repairs.unreferenced = remove_unused_vertices(mesh);
  const Mesh source = std::exchange(mesh, {});
  const Surface source_look{std::exchange(surface.uvs, {}), std::exchange(surface.normals, {}),
                            std::exchange(surface.material, {})};
  for (const std::vector<std::int32_t>& triangles : triangles_by_piece(source, weld_distance)) {
    Mesh piece;
    Surface look;
    for (const std::int32_t t : triangles) {
      const auto first = static_cast<std::int32_t>(piece.vertices.size());
      for (const std::int32_t v : source.triangles[t]) piece.vertices.push_back(source.vertices[v]);
      piece.triangles.push_back({first, first + 1, first + 2});
      copy_look(source_look, t, look);
    }
    merge_identical_vertices(piece);
    const Cleaning cleaning = clean_mesh(piece, look, weld_distance);
    total.repairs.welded += cleaning.repairs.welded;
    total.repairs.degenerate += cleaning.repairs.degenerate;
    total.repairs.duplicate += cleaning.repairs.duplicate;
    total.collapsed_by_weld += cleaning.collapsed_by_weld;
    const auto first = static_cast<std::int32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), piece.vertices.begin(), piece.vertices.end());
    for (std::size_t t = 0; t < piece.triangles.size(); ++t) {
      const auto [a, b, c] = piece.triangles[t];
      mesh.triangles.push_back({first + a, first + b, first + c});
      copy_look(look, t, surface);
    }
  }
  total.rings = edge_rings(mesh.triangles);
  return total;
}

}  // namespace kiln

#include "fracture/join.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "cook/adjacency.h"
#include "cook/mesh_edit.h"
#include "core/threads.h"

namespace kiln {
namespace {

/// Pieces that become one, in rising order, and the interfaces between them.
struct PieceGroup {
  std::vector<std::int32_t> pieces;
  std::vector<const Interface*> seams;
};

/// Splits open edges at the ends of other open edges that lie on them. Returns whether it did.
bool split_open_edges(Solid& solid, double reach) {
  std::vector<Triangle>& triangles = solid.mesh.triangles;
  const std::vector<std::int32_t> open = find_edge_faults(triangles, edge_rings(triangles)).open;
  std::vector<std::int32_t> ends;
  ends.reserve(open.size());
  for (const std::int32_t edge : open) ends.push_back(edge_start(triangles, edge));
  std::vector<bool> is_split(triangles.size(), false);
  for (const std::int32_t edge : open) {
    if (is_split[edge / 3]) continue;
    const Vec3d from = solid.mesh.vertices[edge_start(triangles, edge)];
    const Vec3d span = solid.mesh.vertices[edge_end(triangles, edge)] - from;
    const auto stop = std::ranges::find_if(ends, [&](std::int32_t vertex) {
      const Vec3d offset = solid.mesh.vertices[vertex] - from;
      const double margin = reach * length(span);
      return min(dot(offset, span), dot(span - offset, span)) > margin &&
             length(cross(offset, span)) <= margin && vertex != edge_apex(triangles, edge);
    });
    if (stop == ends.end()) continue;
    triangles.push_back({*stop, edge_end(triangles, edge), edge_apex(triangles, edge)});
    triangles[edge / 3][(edge + 1) % 3] = *stop;
    solid.faces.push_back(solid.faces[edge / 3]);
    is_split[edge / 3] = true;
  }
  return triangles.size() > is_split.size();
}

/// Joins the pieces of a group into one surface.
class SeamWelder {
 public:
  SeamWelder(const std::vector<Piece>& pieces, const Interfaces& interfaces,
             const PieceGroup& group, double tolerance)
      : pieces_(pieces), interfaces_(interfaces), group_(group), tolerance_(tolerance) {
    for (const std::int32_t piece : group.pieces) {
      starts_[piece] = {static_cast<std::int32_t>(apart_.mesh.vertices.size()),
                        static_cast<std::int32_t>(apart_.mesh.triangles.size())};
      append(apart_, pieces[piece].solid);
    }
  }

  /// Where the two sides of a seam do not match, the pieces stay closed shells that touch.
  [[nodiscard]] Solid weld() const {
    DisjointSets same(apart_.mesh.vertices.size());
    std::vector<bool> hidden(apart_.faces.size(), false);
    for (const Interface* seam : group_.seams) {
      const CutPatch& front = interfaces_.patches[seam->patches[0]];
      const CutPatch& back = interfaces_.patches[seam->patches[1]];
      pair_vertices(vertices_in(front), vertices_in(back), same);
      for (const CutPatch* patch : {&front, &back}) {
        const std::int32_t first = starts_.at(patch->piece).triangle;
        for (const std::int32_t t : patch->triangles) hidden[first + t] = true;
      }
    }
    Solid solid{.mesh = {.vertices = apart_.mesh.vertices}};
    for (std::size_t t = 0; t < hidden.size(); ++t) {
      const auto [a, b, c] = apart_.mesh.triangles[t];
      const Triangle joined{same.find(a), same.find(b), same.find(c)};
      if (hidden[t] || has_repeated_corner(joined)) {
        continue;
      }
      solid.mesh.triangles.push_back(joined);
      solid.faces.push_back(apart_.faces[t]);
    }
    constexpr int most_rounds = 16;
    for (int round = 0; !is_closed(solid.mesh.triangles); ++round) {
      if (round == most_rounds || !split_open_edges(solid, 4 * tolerance_)) return apart_;
    }
    remove_unused_vertices(solid.mesh);
    return solid;
  }

 private:
  struct Start {
    std::int32_t vertex, triangle;
  };

  [[nodiscard]] std::vector<std::int32_t> vertices_in(const CutPatch& patch) const {
    std::vector<std::int32_t> vertices = vertices_of(patch, pieces_[patch.piece].solid.mesh);
    for (std::int32_t& vertex : vertices) vertex += starts_.at(patch.piece).vertex;
    return vertices;
  }

  void pair_vertices(const std::vector<std::int32_t>& front, const std::vector<std::int32_t>& back,
                     DisjointSets& same) const {
    const double reach = 4 * tolerance_;
    for (const std::int32_t a : front) {
      for (const std::int32_t b : back) {
        const Vec3d apart = apart_.mesh.vertices[a] - apart_.mesh.vertices[b];
        if (length_squared(apart) <= reach * reach) same.join(a, b);
      }
    }
  }

  const std::vector<Piece>& pieces_;
  const Interfaces& interfaces_;
  const PieceGroup& group_;
  double tolerance_;
  Solid apart_;
  std::map<std::int32_t, Start> starts_;
};

}  // namespace

std::vector<Piece> join_pieces(std::vector<Piece> pieces, const Interfaces& interfaces,
                               DisjointSets sets, double tolerance) {
  std::vector<PieceGroup> groups(pieces.size());
  for (std::int32_t i = 0; i < std::ssize(pieces); ++i) groups[sets.find(i)].pieces.push_back(i);
  for (const Interface& common : interfaces.shared) {
    const auto [a, b] = pieces_at(common, interfaces);
    if (common.whole && sets.find(a) == sets.find(b)) groups[sets.find(a)].seams.push_back(&common);
  }
  std::erase_if(groups, [](const PieceGroup& group) { return group.pieces.empty(); });

  std::vector<Piece> result(groups.size());
  parallel_for(groups.size(), [&](std::size_t g) {
    const PieceGroup& group = groups[g];
    Piece& joined = result[g];
    if (group.pieces.size() == 1) {
      joined = std::move(pieces[group.pieces[0]]);
      return;
    }
    joined.solid = SeamWelder(pieces, interfaces, group, tolerance).weld();
    joined.mass = mass_properties(joined.solid.mesh);
    joined.body = pieces[group.pieces[0]].body;
    for (const std::int32_t i : group.pieces) {
      joined.may_overlap = joined.may_overlap || pieces[i].may_overlap;
      joined.cell_box_volume += pieces[i].cell_box_volume;
      if (pieces[i].parts.empty()) joined.parts.push_back(std::move(pieces[i].solid));
      std::ranges::move(pieces[i].parts, std::back_inserter(joined.parts));
    }
  });
  return result;
}

std::vector<Piece> merge_regions(std::vector<Piece> pieces, const CutTable& cuts,
                                 double tolerance) {
  if (pieces[0].region < 0) return pieces;
  const Interfaces interfaces = find_interfaces(pieces, cuts, tolerance);
  DisjointSets sets(pieces.size());
  for (const Interface& common : interfaces.shared) {
    const auto [a, b] = pieces_at(common, interfaces);
    if (pieces[a].region == pieces[b].region && pieces[a].body == pieces[b].body) sets.join(a, b);
  }
  return join_pieces(std::move(pieces), interfaces, std::move(sets), tolerance);
}

}  // namespace kiln

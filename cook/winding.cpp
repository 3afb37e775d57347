#include "cook/winding.h"

#include <algorithm>
#include <utility>

#include "cook/mesh_edit.h"
#include "cook/open_shells.h"
#include "cook/shells.h"
#include "core/union_find.h"

namespace kiln {
namespace {

/// Triangles joined across manifold edges, and which must turn to agree with their patch.
struct WoundPatches {
  Components patches;
  std::vector<bool> turn;
  bool any_turn = false;
  bool has_rim = false;  ///< Some edge is not manifold.
};

/// Sets of triangles that know which members are wound against their first. Item 2 t stands for
/// triangle t as it is, and 2 t + 1 for it reversed.
class AgreementSets {
 public:
  explicit AgreementSets(std::size_t count) : sides_(2 * count) {}

  /// Twice the first triangle of the set, plus one if `t` is wound against it.
  std::int32_t find(std::int32_t t) { return sides_.find(2 * t); }

  void join(std::int32_t a, std::int32_t b, bool disagree) {
    a = find(a);
    b = find(b) ^ (disagree ? 1 : 0);
    if (a >> 1 == b >> 1) return;
    sides_.join(a, b);
    sides_.join(a ^ 1, b ^ 1);
  }

 private:
  DisjointSets sides_;
};

void prefer_the_larger_side(const Mesh& mesh, WoundPatches& wound) {
  std::vector<double> turning_excess(wound.patches.count, 0.0);
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    const double area = length(area_vector(mesh, mesh.triangles[t]));
    turning_excess[wound.patches.of_triangle[t]] += wound.turn[t] ? area : -area;
  }
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    if (turning_excess[wound.patches.of_triangle[t]] > 0) wound.turn[t].flip();
  }
}

WoundPatches find_wound_patches(const Mesh& mesh, const EdgeRings& rings) {
  const std::size_t count = mesh.triangles.size();
  WoundPatches wound{.patches = {.of_triangle = std::vector<std::int32_t>(count)},
                     .turn = std::vector<bool>(count)};
  AgreementSets sets(count);
  for (std::int32_t edge = 0; edge < std::ssize(rings); ++edge) {
    const std::int32_t twin = rings[edge];
    if (twin > edge) continue;
    if (twin == edge || rings[twin] != edge) {
      wound.has_rim = true;
    } else {
      sets.join(twin / 3, edge / 3,
                edge_start(mesh.triangles, edge) == edge_start(mesh.triangles, twin));
    }
  }
  std::vector<std::int32_t>& patch_of = wound.patches.of_triangle;
  for (std::int32_t t = 0; t < std::ssize(patch_of); ++t) {
    const std::int32_t found = sets.find(t);
    patch_of[t] = found >> 1 == t ? wound.patches.count++ : patch_of[found >> 1];
    if ((found & 1) != 0) wound.turn[t] = wound.any_turn = true;
  }
  if (wound.any_turn) prefer_the_larger_side(mesh, wound);
  return wound;
}

/// Joins the patches that close each other along non-manifold edges. Returns, for each patch,
/// whether it has an edge that nothing closes.
std::vector<bool> join_patches_along_rims(const Mesh& mesh, const EdgeRings& rings,
                                          const WoundPatches& wound, DisjointSets& shells) {
  std::vector<bool> is_open(wound.patches.count);
  std::vector<int> flow(wound.patches.count, 0);  // Along the edge, less against it.
  const auto patch_at = [&](std::int32_t edge) { return wound.patches.of_triangle[edge / 3]; };
  for (std::int32_t last = 0; last < std::ssize(rings); ++last) {
    if (rings[last] > last) continue;
    int total = 0;
    std::int32_t edge = last;
    do {
      edge = rings[edge];
      const bool rises = edge_start(mesh.triangles, edge) < edge_end(mesh.triangles, edge);
      const int direction = rises != wound.turn[edge / 3] ? 1 : -1;
      flow[patch_at(edge)] += direction;
      total += direction;
    } while (edge != last);
    std::int32_t first = -1;
    do {
      edge = rings[edge];
      const std::int32_t patch = patch_at(edge);
      if (std::exchange(flow[patch], 0) == 0) continue;
      if (first < 0) first = patch;
      shells.join(first, patch);
      if (total != 0) is_open[patch] = true;
    } while (edge != last);
  }
  return is_open;
}

Shells shells_of_patches(const Mesh& mesh, const EdgeRings& rings, WoundPatches wound) {
  Components& patches = wound.patches;
  Shells shells{.count = patches.count, .closed = patches.count};
  if (wound.has_rim || wound.any_turn) {
    DisjointSets sets(patches.count);
    std::vector<bool> is_open = join_patches_along_rims(mesh, rings, wound, sets);
    const std::vector<std::int32_t> root = std::move(sets).roots();
    for (std::size_t patch = 0; patch < root.size(); ++patch) {
      if (is_open[patch]) is_open[root[patch]] = true;
    }
    std::vector<std::int32_t> number(root.size());
    shells.count = 0;
    for (const bool open : {false, true}) {
      for (std::int32_t patch = 0; patch < std::ssize(root); ++patch) {
        if (root[patch] == patch && is_open[patch] == open) number[patch] = shells.count++;
      }
      if (!open) shells.closed = shells.count;
    }
    for (std::int32_t& shell : patches.of_triangle) shell = number[root[shell]];
  }
  shells.of_triangle = std::move(patches.of_triangle);
  shells.reversed = std::move(wound.turn);
  return shells;
}

/// Which shells must turn as a whole.
std::vector<bool> face_shells_outward(const Mesh& mesh, const Shells& shells, Winding& winding) {
  const ShellLayout layout = find_shell_layout(mesh, shells);
  const std::vector<double>& volumes = layout.volumes;
  auto [turn, is_in_open_solid] = judge_open_shells(mesh, shells);
  winding.shells_overlap = layout.surfaces_cross;
  std::vector<int> depth_inside(volumes.size(), 0);  // The winding number just inside each shell.
  for (auto i = std::ssize(volumes) - 1; i >= 0; --i) {
    const std::int32_t shell = layout.smallest_first[i];
    const std::int32_t parent = layout.parent[shell];
    const int around =
        parent < 0 ? static_cast<int>(is_in_open_solid[shell]) : depth_inside[parent];
    const bool is_inward = volumes[shell] < 0;
    turn[shell] = around == 0 ? is_inward : parent >= 0 && turn[parent];
    const bool is_cavity = is_inward != turn[shell];
    depth_inside[shell] = around + (is_cavity ? -1 : 1);
    winding.cavities += is_cavity ? 1 : 0;
    winding.shells_overlap = winding.shells_overlap || depth_inside[shell] > 1;
  }
  winding.inside_out = static_cast<std::int32_t>(std::count(turn.begin(), turn.end(), true));
  return turn;
}

}  // namespace

Winding orient_mesh(Mesh& mesh, Surface& surface, EdgeRings& rings) {
  WoundPatches wound = find_wound_patches(mesh, rings);
  const bool is_mixed = wound.any_turn;
  const Shells shells = shells_of_patches(mesh, rings, std::move(wound));
  Winding winding;
  const std::vector<bool> turn_shell = face_shells_outward(mesh, shells, winding);
  if (!is_mixed && winding.inside_out == 0) return winding;

  for (std::int32_t t = 0; t < std::ssize(mesh.triangles); ++t) {
    if (shells.reversed[t] == turn_shell[shells.of_triangle[t]]) continue;
    turn_triangle(mesh, surface, t);
    ++winding.turned;
  }
  rings = edge_rings(mesh.triangles);
  return winding;
}

}  // namespace kiln

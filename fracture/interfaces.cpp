#include "fracture/interfaces.h"

#include <algorithm>
#include <utility>

#include "cook/boxes.h"
#include "cook/lists.h"
#include "cook/triangle.h"
#include "core/threads.h"
#include "core/union_find.h"
#include "fracture/flat_polygon.h"

namespace kiln {
namespace {

double area_along(const Vec3d& normal, const Vec3d& a, const Vec3d& b, const Vec3d& c) {
  return 0.5 * dot(normal, cross(b - a, c - a));
}

std::vector<CutPatch> patches_of(const Solid& solid, std::int32_t piece, const CutTable& cuts) {
  std::vector<std::pair<std::int32_t, std::int32_t>> inner;  // Label and triangle.
  for (std::int32_t t = 0; t < std::ssize(solid.faces); ++t) {
    if (solid.faces[t] < 0) inner.emplace_back(solid.faces[t], t);
  }
  std::ranges::sort(inner);
  DisjointSets regions(inner.size());
  std::vector<std::int32_t> last_at(solid.mesh.vertices.size(), -1);
  for (std::int32_t i = 0; i < std::ssize(inner); ++i) {
    for (const std::int32_t vertex : solid.mesh.triangles[inner[i].second]) {
      const std::int32_t last = std::exchange(last_at[vertex], i);
      if (last >= 0 && inner[last].first == inner[i].first) regions.join(last, i);
    }
  }
  std::vector<CutPatch> patches;
  std::vector<std::size_t> patch_of(inner.size());
  for (std::int32_t i = 0; i < std::ssize(inner); ++i) {
    const auto [label, triangle] = inner[i];
    const Corners t = corners_of(solid.mesh, solid.mesh.triangles[triangle]);
    if (regions.find(i) == i) {
      patch_of[i] = patches.size();
      patches.push_back({.piece = piece, .cut = cuts[cut_of_label(label)], .moments = {t[0]}});
    }
    CutPatch& patch = patches[patch_of[regions.find(i)]];
    patch.triangles.push_back(triangle);
    patch.moments.add_triangle(t[0], t[1], t[2], area_along(patch.cut.normal, t[0], t[1], t[2]));
    patch.box = merged(patch.box, box_of_points(t));
  }
  return patches;
}

class WallMatcher {
 public:
  WallMatcher(std::span<const Piece> pieces, const std::vector<CutPatch>& patches, double tolerance)
      : pieces_(pieces), patches_(patches), tolerance_(tolerance) {}

  /// `front` and `back` are the patches on the two sides of one wall.
  [[nodiscard]] std::vector<Interface> match(std::span<const std::int32_t> front,
                                             std::span<const std::int32_t> back) const {
    std::vector<Interface> shared;
    std::vector<std::int32_t> twinned;
    const auto has_twin = [&](std::int32_t p) { return std::ranges::count(twinned, p) > 0; };
    for (const std::int32_t a : front) {
      for (const std::int32_t b : back) {
        if (!same_body(a, b) || !same_region(patches_[a], patches_[b]) || has_twin(b)) continue;
        shared.push_back(whole_interface(a, b));
        twinned.insert(twinned.end(), {a, b});
        break;
      }
    }
    for (const std::int32_t a : front) {
      for (const std::int32_t b : back) {
        if (!overlaps(inflated(patches_[a].box, 2 * tolerance_), patches_[b].box)) continue;
        if (same_body(a, b) && (has_twin(a) || has_twin(b))) continue;
        Interface common = intersect(a, b);
        if (common.moments.area > 0) shared.push_back(std::move(common));
      }
    }
    return shared;
  }

 private:
  [[nodiscard]] const Meshd& mesh_of(const CutPatch& patch) const {
    return pieces_[patch.piece].solid.mesh;
  }

  [[nodiscard]] Corners corners_in(const CutPatch& patch, std::int32_t triangle) const {
    return corners_of(mesh_of(patch), mesh_of(patch).triangles[triangle]);
  }

  [[nodiscard]] bool same_body(std::int32_t a, std::int32_t b) const {
    return pieces_[patches_[a].piece].body == pieces_[patches_[b].piece].body;
  }

  [[nodiscard]] bool same_region(const CutPatch& a, const CutPatch& b) const {
    const double slack = 8 * tolerance_;
    if (!contains(inflated(a.box, slack), b.box) || !contains(inflated(b.box, slack), a.box)) {
      return false;
    }
    return abs(a.moments.area - b.moments.area) <= slack * length(a.box.size());
  }

  [[nodiscard]] Interface whole_interface(std::int32_t a, std::int32_t b) const {
    const CutPatch& patch = patches_[a];
    Interface common{.patches = {a, b}, .whole = true, .moments = patch.moments};
    const std::vector<std::int32_t> vertices = vertices_of(patch, mesh_of(patch));
    common.corners.reserve(vertices.size());
    for (const std::int32_t v : vertices) common.corners.push_back(mesh_of(patch).vertices[v]);
    return common;
  }

  /// Clips each triangle of one patch by each of the other.
  [[nodiscard]] Interface intersect(std::int32_t a, std::int32_t b) const {
    const CutPatch& front = patches_[a];
    const CutPatch& back = patches_[b];
    Interface common{.patches = {a, b}, .moments = {front.moments.origin}};
    std::vector<Vec3d> polygon;
    for (const std::int32_t j : back.triangles) {
      const Corners window = corners_in(back, j);
      const Boundsd reach = inflated(box_of_points(window), 2 * tolerance_);
      if (!overlaps(reach, front.box)) continue;
      const double facing = area_along(back.cut.normal, window[0], window[1], window[2]);
      if (facing == 0) continue;
      const double sign = facing > 0 ? 1 : -1;
      for (const std::int32_t i : front.triangles) {
        const Corners t = corners_in(front, i);
        if (!overlaps(reach, box_of_points(t))) continue;
        polygon.assign(t.begin(), t.end());
        for (int k = 0; k < 3; ++k) {
          const Vec3d side = window[(k + 1) % 3] - window[k];
          clip_flat_polygon(polygon, window[k], cross(back.cut.normal * sign, side));
        }
        add_polygon(polygon, front.cut.normal * sign, common);
      }
    }
    return common;
  }

  void add_polygon(const std::vector<Vec3d>& polygon, const Vec3d& normal,
                   Interface& common) const {
    AreaMoments moments{common.moments.origin};
    double reach = 0;
    for (std::size_t k = 2; k < polygon.size(); ++k) {
      const double area = area_along(normal, polygon[0], polygon[k - 1], polygon[k]);
      moments.add_triangle(polygon[0], polygon[k - 1], polygon[k], area);
      reach = max(reach, max(length(polygon[k - 1] - polygon[0]), length(polygon[k] - polygon[0])));
    }
    if (abs(moments.area) <= tolerance_ * reach) return;
    common.moments.add(moments);
    common.corners.insert(common.corners.end(), polygon.begin(), polygon.end());
  }

  std::span<const Piece> pieces_;
  const std::vector<CutPatch>& patches_;
  double tolerance_;
};

}  // namespace

std::vector<std::int32_t> vertices_of(const CutPatch& patch, const Meshd& mesh) {
  std::vector<std::int32_t> vertices;
  vertices.reserve(3 * patch.triangles.size());
  for (const std::int32_t t : patch.triangles) {
    vertices.insert(vertices.end(), mesh.triangles[t].begin(), mesh.triangles[t].end());
  }
  sort_distinct(vertices);
  return vertices;
}

Interfaces find_interfaces(std::span<const Piece> pieces, const CutTable& cuts, double tolerance) {
  std::vector<std::vector<CutPatch>> of_piece(pieces.size());
  parallel_for(pieces.size(), [&](std::size_t i) {
    of_piece[i] = patches_of(pieces[i].solid, static_cast<std::int32_t>(i), cuts);
  });
  Interfaces result{.patches = concatenated(std::move(of_piece))};

  // The division, the wall, the side, and the patch.
  std::vector<std::array<std::int64_t, 4>> keys;
  keys.reserve(result.patches.size());
  for (std::int32_t p = 0; p < std::ssize(result.patches); ++p) {
    const Cut& cut = result.patches[p].cut;
    const bool is_back =
        std::array{cut.normal.x, cut.normal.y, cut.normal.z} < std::array{0.0, 0.0, 0.0};
    keys.push_back({cut.division, cut.wall, is_back ? 1 : 0, p});
  }
  std::ranges::sort(keys);
  std::vector<std::int32_t> order;
  std::vector<std::array<std::size_t, 2>> walls;  // Where each side starts in `order`.
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i == 0 || keys[i][0] != keys[i - 1][0] || keys[i][1] != keys[i - 1][1]) {
      walls.push_back({i, i});
    }
    if (keys[i][2] == 0) walls.back()[1] = i + 1;
    order.push_back(static_cast<std::int32_t>(keys[i][3]));
  }

  const WallMatcher matcher(pieces, result.patches, tolerance);
  std::vector<std::vector<Interface>> of_wall(walls.size());
  parallel_for(walls.size(), [&](std::size_t w) {
    const auto [front, back] = walls[w];
    const std::size_t end = w + 1 < walls.size() ? walls[w + 1][0] : order.size();
    const std::span all(order);
    of_wall[w] = matcher.match(all.subspan(front, back - front), all.subspan(back, end - back));
  });
  result.shared = concatenated(std::move(of_wall));
  return result;
}

}  // namespace kiln

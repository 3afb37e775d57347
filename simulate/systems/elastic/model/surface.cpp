#include "simulate/systems/elastic/model/surface.h"

#include <algorithm>
#include <map>

#include "cook/lists.h"
#include "core/bounds.h"
#include "core/union_find.h"

namespace kiln::elastic {
namespace {

void list_primitives(const deformable::RestMesh& mesh, Surface& surface) {
  surface.rest = widened(mesh.embedded.empty() ? mesh.nodes : mesh.embedded);
  surface.embeddings = mesh.embeddings;
  for (std::int32_t i = 0; i < std::ssize(mesh.surface); ++i) {
    const auto [a, b, c] = mesh.surface[i];
    surface.primitives.push_back({.points = {a, b, c}, .corners = 3, .source = i});
  }
  if (mesh.method != deformable::Method::rod) return;
  surface.rest[0] = {};
  for (std::int32_t i = 0; i + 1 < std::ssize(mesh.nodes); ++i) {
    surface.primitives.push_back({.points = {i, i + 1, i + 1}, .corners = 2, .source = i});
    surface.rest[i + 1] = {surface.rest[i].x + length(mesh.at(i + 1) - mesh.at(i)), 0, 0};
  }
}

/// Sorts each node's primitives along its longest side, from the root down.
void order_primitives(Surface& surface) {
  const auto center = [&](const Primitive& own) {
    const Vec3d corners[3] = {surface.rest[own.points[0]], surface.rest[own.points[1]],
                              surface.rest[own.points[2]]};
    return min(corners[0], min(corners[1], corners[2])) +
           max(corners[0], max(corners[1], corners[2]));
  };
  for (std::int32_t width = surface.leaves; width > 1; width /= 2) {
    for (std::int32_t first = surface.leaves; first < 2 * surface.leaves; first += width) {
      const auto own =
          std::span(surface.primitives.begin() + surface.leaf_primitives(first).first,
                    surface.primitives.begin() + surface.leaf_primitives(first + width - 1).end());
      Boundsd box = Boundsd::empty();
      for (const Primitive& primitive : own) box = merged(box, center(primitive));
      const Vec3d size = box.size();
      const int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
      std::ranges::sort(own, {}, [&](const Primitive& primitive) {
        return std::pair(center(primitive)[axis], primitive.source);
      });
    }
  }
}

/// Returns the points on edges that do not have exactly two triangles.
std::vector<bool> assign_owners(Surface& surface) {
  std::vector<bool> has_owner(surface.rest.size());
  std::map<std::pair<std::int32_t, std::int32_t>, int> uses;
  for (Primitive& own : surface.primitives) {
    for (int k = 0; k < own.corners; ++k) {
      if (!has_owner[own.points[k]]) own.owned_points |= 1U << k;
      has_owner[own.points[k]] = true;
      if ((own.corners == 3 || k == 0) &&
          uses[std::minmax(own.points[k], own.points[(k + 1) % 3])]++ == 0)
        own.owned_edges |= 1U << k;
    }
  }
  std::vector<bool> is_on_outline(surface.rest.size());
  for (const auto& [edge, count] : uses) {
    if (count != 2) is_on_outline[edge.first] = is_on_outline[edge.second] = true;
  }
  return is_on_outline;
}

bool is_connected(const Surface& surface, Range leaf) {
  DisjointSets sets(leaf.count);
  for (std::int32_t i = 0; i < leaf.count; ++i) {
    for (std::int32_t j = 0; j < i; ++j) {
      const auto& points = surface.primitives[leaf.first + i].points;
      if (std::ranges::find_first_of(points, surface.primitives[leaf.first + j].points) !=
          std::end(points))
        sets.join(i, j);
    }
  }
  return std::ranges::max(std::move(sets).roots()) == 0;
}

void find_patches(Surface& surface, const std::vector<bool>& is_on_outline, bool is_convex_sheet) {
  std::vector<std::vector<std::int32_t>> leaves_at(surface.rest.size());
  std::vector<bool> is_patch(2 * static_cast<std::size_t>(surface.leaves));
  for (std::int32_t leaf = surface.leaves; leaf < 2 * surface.leaves; ++leaf) {
    const Range own = surface.leaf_primitives(leaf);
    bool is_inner = is_connected(surface, own);
    for (std::int32_t i = own.first; i < own.end(); ++i) {
      for (const std::int32_t point : surface.primitives[i].points) {
        leaves_at[point].push_back(leaf);
        is_inner = is_inner && !is_on_outline[point];
      }
    }
    is_patch[leaf] = is_inner || is_convex_sheet;
  }
  auto& near = surface.patches;
  near.resize(is_patch.size());
  const auto connect = [&](std::int32_t a, std::int32_t b) {
    if (std::ranges::count(near[a], b) == 0) near[a].push_back(b);
  };
  for (const std::vector<std::int32_t>& leaves : leaves_at) {
    for (const std::int32_t a : leaves) {
      for (const std::int32_t b : leaves) connect(a, b);
    }
  }
  for (std::int32_t node = 2 * surface.leaves - 1; node > 1; --node) {
    for (const std::int32_t other : near[node]) connect(node / 2, other / 2);
    if (node % 2 == 0) {
      is_patch[node / 2] =
          is_patch[node] && is_patch[node + 1] && std::ranges::count(near[node], node + 1) > 0;
    }
  }
  for (std::size_t node = 1; node < near.size(); ++node)
    std::erase_if(near[node],
                  [&](std::int32_t other) { return !is_patch[node] || !is_patch[other]; });
}

bool is_closed(const Surface& surface) {
  std::vector<std::pair<std::int32_t, std::int32_t>> forward;
  std::vector<std::pair<std::int32_t, std::int32_t>> backward;
  for (const Primitive& triangle : surface.primitives) {
    if (triangle.corners < 3) return false;
    for (int k = 0; k < 3; ++k) {
      const std::int32_t from = surface.welds[triangle.points[k]];
      const std::int32_t to = surface.welds[triangle.points[(k + 1) % 3]];
      if (from != to) (from < to ? forward : backward).emplace_back(min(from, to), max(from, to));
    }
  }
  std::ranges::sort(forward);
  std::ranges::sort(backward);
  return forward == backward;
}

}  // namespace

bool Surface::is_one_patch(std::int32_t a, std::int32_t b) const {
  return std::ranges::find(patches[a], b) != patches[a].end();
}

double enclosed_volume(const Surface& surface, const Vec3d* points) {
  double sum = 0;
  for (const Primitive& triangle : surface.primitives) {
    const auto [a, b, c] = triangle.points;
    sum += dot(points[a] - points[0], cross(points[b] - points[0], points[c] - points[0]));
  }
  return sum / 6;
}

void add_point_areas(const Surface& surface, const Vec3d* points, double factor, Vec3d* areas) {
  for (const Primitive& triangle : surface.primitives) {
    const auto [a, b, c] = triangle.points;
    const Vec3d third = cross(points[b] - points[a], points[c] - points[a]) * (factor / 6);
    for (const std::int32_t point : triangle.points) areas[point] += third;
  }
}

void place_points(const Surface& surface, const Vec3d* nodes, std::vector<Vec3d>& points) {
  if (surface.embeddings.empty()) return points.assign(nodes, nodes + surface.rest.size());
  points.clear();
  for (const deformable::Embedding& own : surface.embeddings)
    points.push_back(embedded_point(own, [&](std::int32_t node) { return nodes[node]; }));
}

Surface make_surface(const deformable::RestMesh& mesh, bool is_convex_sheet,
                     std::span<const std::array<std::int32_t, 2>> seams) {
  constexpr std::int64_t most_in_leaf = 5;
  Surface surface;
  list_primitives(mesh, surface);
  while (surface.leaves * most_in_leaf < std::ssize(surface.primitives)) surface.leaves *= 2;
  order_primitives(surface);
  find_patches(surface, assign_owners(surface), is_convex_sheet);
  DisjointSets welds(surface.rest.size());
  for (const auto& [a, b] : seams) welds.join(a, b);
  surface.welds = std::move(welds).roots();
  surface.is_closed = is_closed(surface);
  return surface;
}

}  // namespace kiln::elastic

#include "cook/adjacency.h"

#include <algorithm>

#include "core/union_find.h"

namespace kiln {
namespace {

std::size_t vertices_named_by(std::span<const Triangle> triangles) {
  std::int32_t highest = -1;
  for (const auto& [a, b, c] : triangles) highest = max(max(highest, a), max(b, c));
  return highest + 1;
}

template <class Visit>
void for_each_sorted_edge(std::span<const Triangle> triangles, const Visit& visit) {
  std::int32_t half_edge = 0;
  for (const auto& [a, b, c] : triangles) {
    visit(half_edge++, min(a, b), max(a, b));
    visit(half_edge++, min(b, c), max(b, c));
    visit(half_edge++, min(c, a), max(c, a));
  }
}

/// `root_of(t)` names the set of triangle t by a number below `root_count`.
template <class RootOf>
Components number_components(std::size_t triangle_count, std::size_t root_count,
                             const RootOf& root_of) {
  Components components{.of_triangle = std::vector<std::int32_t>(triangle_count)};
  std::vector<std::int32_t> number(root_count, -1);
  for (std::size_t t = 0; t < triangle_count; ++t) {
    std::int32_t& component = number[root_of(static_cast<std::int32_t>(t))];
    if (component < 0) component = components.count++;
    components.of_triangle[t] = component;
  }
  return components;
}

}  // namespace

// Half-edges are chained by their lower vertex, and each chain is then split by the higher one.
// The time is linear whatever the valence.
EdgeRings edge_rings(std::span<const Triangle> triangles) {
  const std::size_t vertex_count = vertices_named_by(triangles);
  EdgeRings rings(3 * triangles.size());
  std::vector<std::int32_t> chain(vertex_count, -1);
  for_each_sorted_edge(triangles, [&](std::int32_t half_edge, std::int32_t low, std::int32_t) {
    rings[half_edge] = chain[low];
    chain[low] = half_edge;
  });

  struct OpenRing {
    std::int32_t low = -1;
    std::int32_t last = -1;  // Its highest half-edge, which points to its lowest.
  };
  std::vector<OpenRing> ring_to(vertex_count);
  for (std::int32_t low = 0; low < std::ssize(chain); ++low) {
    for (std::int32_t half_edge = chain[low]; half_edge >= 0;) {
      const std::int32_t next = rings[half_edge];
      OpenRing& ring =
          ring_to[max(edge_start(triangles, half_edge), edge_end(triangles, half_edge))];
      if (ring.low == low) {
        rings[half_edge] = rings[ring.last];
      } else {
        ring = {low, half_edge};
      }
      rings[ring.last] = half_edge;
      half_edge = next;
    }
  }
  return rings;
}

Adjacency adjacency_from_rings(const EdgeRings& rings) {
  Adjacency adjacency(rings.size() / 3);
  std::int32_t half_edge = 0;
  for (auto& neighbours : adjacency) {
    for (std::int32_t& neighbour : neighbours) {
      const std::int32_t twin = rings[half_edge];
      neighbour = twin != half_edge && rings[twin] == half_edge ? twin / 3 : -1;
      ++half_edge;
    }
  }
  return adjacency;
}

Adjacency build_adjacency(std::span<const Triangle> triangles) {
  return adjacency_from_rings(edge_rings(triangles));
}

EdgeFaults find_edge_faults(std::span<const Triangle> triangles, const EdgeRings& rings) {
  EdgeFaults faults;
  for (std::int32_t last = 0; last < std::ssize(rings); ++last) {
    if (rings[last] > last) continue;  // Each ring is visited once, from its highest member.
    const std::int32_t start = edge_start(triangles, last);
    int along = 1;
    int against = 0;
    for (std::int32_t other = rings[last]; other != last; other = rings[other]) {
      ++(edge_start(triangles, other) == start ? along : against);
    }
    faults.balanced = faults.balanced && along == against;
    if (along + against == 1) faults.open.push_back(last);
    if (along + against > 2) faults.nonmanifold.push_back(last);
    if (along == 2 && against == 0) faults.miswound.push_back(last);
  }
  return faults;
}

bool is_closed(std::span<const Triangle> triangles) {
  return !triangles.empty() && find_edge_faults(triangles, edge_rings(triangles)).none();
}

Components components_by_edge(const Adjacency& adjacency) {
  DisjointSets sets(adjacency.size());
  for (std::int32_t t = 0; t < std::ssize(adjacency); ++t) {
    for (const std::int32_t neighbour : adjacency[t]) {
      if (neighbour > t) sets.join(t, neighbour);
    }
  }
  return number_components(adjacency.size(), adjacency.size(),
                           [&](std::int32_t t) { return sets.find(t); });
}

Components components_by_vertex(std::span<const Triangle> triangles) {
  const std::size_t vertex_count = vertices_named_by(triangles);
  DisjointSets sets(vertex_count);
  for (const auto& [a, b, c] : triangles) {
    sets.join(a, b);
    sets.join(a, c);
  }
  return number_components(triangles.size(), vertex_count,
                           [&](std::int32_t t) { return sets.find(triangles[t][0]); });
}

}  // namespace kiln

// The crossings of a cell's edges are linked across its faces into loops, one for each patch. The
// loops are the faces of a closed surface, and the result is that surface's dual.
#include "cook/contour.h"

#include <algorithm>
#include <map>

#include "core/threads.h"

namespace kiln {
namespace {

/// The corners of each face of a cell, counter-clockwise seen from outside it.
constexpr int contour_face_corners[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                            {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

/// One side of a loop: from a crossing to the next, counter-clockwise seen from outside the solid.
struct ContourLink {
  std::int32_t from;
  std::int32_t to;
  bool shares_face;  ///< Another link lies on the same face of the cell.
  std::int32_t vertex = -1;
};

/// The point of a box that is nearest to the crossings' planes, and then to their mean.
Vec3d place_patch_vertex(std::span<const EdgeCrossing> crossings, const Boundsd& box) {
  constexpr double pull_to_mean = 0.02;
  constexpr int sweeps = 40;
  Vec3d mean{};
  for (const EdgeCrossing& crossing : crossings) mean += crossing.point;
  mean = mean / static_cast<double>(crossings.size());
  Mat3d matrix{};
  Vec3d target{};
  for (const EdgeCrossing& crossing : crossings) {
    matrix = matrix + outer(crossing.normal, crossing.normal);
    target += crossing.normal * dot(crossing.normal, crossing.point - mean);
  }
  // Damped steps leave the directions that no plane fixes where they are. The first has no bias
  // towards an axis; the sweeps after it slide along the box's sides.
  const Boundsd room{box.low - mean, box.high - mean};
  Vec3d offset = inverse(matrix + Mat3d::identity() * pull_to_mean) * target;
  offset = min(max(offset, room.low), room.high);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int axis = 0; axis < 3; ++axis) {
      const double step =
          (target[axis] - dot(matrix[axis], offset)) / (matrix[axis][axis] + 10 * pull_to_mean);
      offset[axis] = clamp(offset[axis] + step, room.low[axis], room.high[axis]);
    }
  }
  return mean + offset;
}

class Contourer {
 public:
  Contourer(const Lattice& lattice, const NodeFlags& inside) : lattice_(lattice), inside_(inside) {}

  Meshd run(const CrossingFinder& find_crossing) {
    find_crossings(find_crossing);
    fans_.resize(edges_.size());
    lattice_.for_each_cell([&](std::int32_t cell) { add_patches(cell); });
    for (std::int32_t crossing = 0; crossing < std::ssize(edges_); ++crossing)
      add_polygon(crossing);
    return std::move(mesh_);
  }

 private:
  /// A patch's vertex as one of its crossings sees it, with the crossings before and after.
  struct FanBlade {
    std::int32_t vertex;
    std::int32_t previous;
    std::int32_t next;
    bool next_shares_face;
  };
  /// The four patches around a crossing.
  struct Fan {
    std::array<FanBlade, 4> blades{};
    int count = 0;
  };
  using NodePair = std::pair<std::int32_t, std::int32_t>;

  void find_crossings(const CrossingFinder& find_crossing) {
    lattice_.for_each_cell([&](std::int32_t node) {
      for (const int corner : {1, 2, 4}) {
        const std::int32_t other = lattice_.corner_of(node, corner);
        if (inside_[node] != inside_[other]) edges_.emplace_back(node, other);
      }
    });
    crossings_.resize(edges_.size());
    parallel_for(edges_.size(), [&](std::size_t index) {
      const auto [low, high] = edges_[index];
      crossings_[index] = inside_[low] != 0 ? find_crossing(low, high) : find_crossing(high, low);
    });
  }

  std::int32_t crossing_between(std::int32_t a, std::int32_t b) const {
    const NodePair edge = std::minmax(a, b);
    return static_cast<std::int32_t>(std::ranges::lower_bound(edges_, edge) - edges_.begin());
  }

  /// Links cut off the outside corners of each face, so inside nodes on a diagonal stay joined.
  std::vector<ContourLink> links_of(std::int32_t cell) const {
    std::vector<ContourLink> links;
    for (const auto& corners : contour_face_corners) {
      const auto node = [&](int k) { return lattice_.corner_of(cell, corners[k % 4]); };
      for (int k = 0; k < 4; ++k) {
        if (inside_[node(k)] == 0 || inside_[node(k + 1)] != 0) continue;
        int last = k + 1;
        while (inside_[node(last + 1)] == 0) ++last;
        links.push_back({.from = crossing_between(node(last), node(last + 1)),
                         .to = crossing_between(node(k), node(k + 1)),
                         .shares_face = last == k + 1 && inside_[node(k + 3)] == 0});
      }
    }
    return links;
  }

  void add_patches(std::int32_t cell) {
    int inside_corners = 0;
    for (int corner = 0; corner < 8; ++corner)
      inside_corners += inside_[lattice_.corner_of(cell, corner)];
    if (inside_corners % 8 == 0) return;

    // The margin keeps the vertices of neighbouring cells apart.
    const Vec3d low = lattice_.position(lattice_.node(cell));
    const Boundsd box{low + lattice_.spacing * 0.01, low + lattice_.spacing * 0.99};
    std::vector<ContourLink> links = links_of(cell);
    for (ContourLink& first : links) {
      if (first.vertex >= 0) continue;
      const auto vertex = static_cast<std::int32_t>(mesh_.vertices.size());
      std::vector<EdgeCrossing> loop;
      for (ContourLink* link = &first; link->vertex < 0;) {
        link->vertex = vertex;
        ContourLink* after = &*std::ranges::find(links, link->to, &ContourLink::from);
        Fan& fan = fans_[link->to];
        fan.blades[fan.count++] = {vertex, link->from, after->to, after->shares_face};
        loop.push_back(crossings_[link->to]);
        link = after;
      }
      // Two patches of one cell could meet at one point, so those forgo their planes.
      if (loop.size() < links.size()) {
        for (EdgeCrossing& crossing : loop) crossing.normal = {};
      }
      mesh_.vertices.push_back(place_patch_vertex(loop, box));
    }
  }

  std::int32_t add_vertex(const Vec3d& point) {
    mesh_.vertices.push_back(point);
    return static_cast<std::int32_t>(mesh_.vertices.size()) - 1;
  }

  /// Two links on one face may join the same two patches. A vertex on each keeps them two edges.
  std::int32_t link_vertex(std::int32_t a, std::int32_t b) {
    const auto [entry, is_new] = link_vertices_.try_emplace(std::minmax(a, b), 0);
    if (is_new) entry->second = add_vertex((crossings_[a].point + crossings_[b].point) / 2);
    return entry->second;
  }

  void add_polygon(std::int32_t crossing) {
    const auto& blades = fans_[crossing].blades;
    std::vector<std::int32_t> ring;
    const FanBlade* blade = blades.data();
    for (int turn = 0; turn < 4; ++turn) {
      ring.push_back(blade->vertex);
      if (blade->next_shares_face) ring.push_back(link_vertex(crossing, blade->next));
      blade = &*std::ranges::find(blades, blade->next, &FanBlade::previous);
    }
    std::ranges::reverse(ring);
    const Vec3d& point = crossings_[crossing].point;
    if (ring.size() > 4) {
      const std::int32_t hub = add_vertex(point);
      for (std::size_t k = 0; k < ring.size(); ++k) {
        mesh_.triangles.push_back({hub, ring[k], ring[(k + 1) % ring.size()]});
      }
      return;
    }
    if (split_cost(ring, 1, crossing) < split_cost(ring, 0, crossing))
      std::ranges::rotate(ring, ring.begin() + 1);
    mesh_.triangles.push_back({ring[0], ring[1], ring[2]});
    mesh_.triangles.push_back({ring[0], ring[2], ring[3]});
  }

  /// How badly a quad's diagonal from `first` fits: by missing the crossing, or folding the quad.
  double split_cost(std::span<const std::int32_t> quad, int first, std::int32_t crossing) const {
    const auto [low, high] = edges_[crossing];
    const Vec3d step = to_double(lattice_.node(high) - lattice_.node(low));
    const Vec3d outward = inside_[low] != 0 ? step : -step;
    const double cell_area = lattice_.spacing.x * lattice_.spacing.x;
    double miss = cell_area;
    double fold = 0;
    for (const int k : {first, first + 2}) {
      const Corners half = corners_of(mesh_, {quad[k], quad[(k + 1) % 4], quad[(k + 2) % 4]});
      miss = min(miss, distance_squared(half, crossings_[crossing].point));
      fold += max(1e-3 * cell_area - dot(vector_area(half), outward), 0.0);
    }
    return miss + 100 * fold;
  }

  const Lattice& lattice_;
  const NodeFlags& inside_;
  std::vector<NodePair> edges_;  ///< Those that the surface crosses, sorted.
  std::vector<EdgeCrossing> crossings_;
  std::vector<Fan> fans_;
  std::map<NodePair, std::int32_t> link_vertices_;
  Meshd mesh_;
};

}  // namespace

Meshd contour(const Lattice& lattice, const NodeFlags& inside,
              const CrossingFinder& find_crossing) {
  return Contourer(lattice, inside).run(find_crossing);
}

}  // namespace kiln

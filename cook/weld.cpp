// Most vertices have no near neighbour. A hashed grid of two bits a cell rules those out, and a
// tree searches the rest, however densely they cluster.
#include "cook/weld.h"

#include <bit>

#include "cook/box_tree.h"
#include "cook/disjoint_sets.h"
#include "cook/vertex_merger.h"

namespace kiln {
namespace {

/// Two points within the distance have cubes of that side around them which share a grid cell.
class CrowdingGrid {
 public:
  CrowdingGrid(std::size_t point_count, double distance)
      : words_(std::bit_ceil(point_count / 2 + 1), 0),
        cells_per_metre_(1 / (cell_size * max(distance, 1e-100))) {}

  void add(const Vec3f& point) {
    for_each_cell(point, [&](std::size_t word, std::uint64_t visited) {
      words_[word] |= (words_[word] & visited) << 1 | visited;
    });
  }

  /// Whether another point may be near. False is certain.
  bool is_crowded(const Vec3f& point) const {
    std::uint64_t twice = 0;
    for_each_cell(point, [&](std::size_t word, std::uint64_t visited) {
      twice |= words_[word] & visited << 1;
    });
    return twice != 0;
  }

 private:
  static constexpr double cell_size = 16;  // In weld distances.

  template <class Visit>
  void for_each_cell(const Vec3f& point, const Visit& visit) const {
    // The shift keeps round coordinates off the borders, and makes truncation round down.
    constexpr double shift = 0x1p40 + 0.382;
    constexpr double reach = 0.55 / cell_size;
    const auto cell = [&](float x, double side) {
      return static_cast<std::int64_t>(clamp(x * cells_per_metre_ + (shift + side), 0.0, 0x1p42));
    };
    const auto [x1, y1, z1] =
        Vec3{cell(point.x, reach), cell(point.y, reach), cell(point.z, reach)};
    for (auto x = cell(point.x, -reach); x <= x1; ++x) {
      for (auto y = cell(point.y, -reach); y <= y1; ++y) {
        for (auto z = cell(point.z, -reach); z <= z1; ++z) {
          const std::uint64_t hash =
              mix_bits(static_cast<std::uint64_t>(x) * 0x9e3779b97f4a7c15ULL +
                       static_cast<std::uint64_t>(y) * 0xc2b2ae3d27d4eb4fULL +
                       static_cast<std::uint64_t>(z));
          visit(hash & (words_.size() - 1), std::uint64_t{1} << (hash >> 59) * 2);
        }
      }
    }
  }

  std::vector<std::uint64_t> words_;
  double cells_per_metre_;
};

std::vector<BoxTree::Item> crowded_points(std::span<const Vec3f> points, double distance) {
  CrowdingGrid grid(points.size(), distance);
  for (const Vec3f& point : points) grid.add(point);
  std::vector<BoxTree::Item> crowded;
  for (std::int32_t i = 0; i < std::ssize(points); ++i) {
    if (grid.is_crowded(points[i])) crowded.push_back({{points[i], points[i]}, i});
  }
  return crowded;
}

double box_gap_squared(const Boundsf& a, const Boundsf& b) {
  const Vec3d gap = max(to_double(a.low) - to_double(b.high), to_double(b.low) - to_double(a.high));
  return length_squared(max(gap, Vec3d{}));
}

void join_near_points(const BoxTree& tree, double distance, DisjointSets& sets) {
  const double limit = distance * distance;
  const auto is_tight = [&](const BoxTree::Node& node) {
    return length_squared(to_double(node.box.high) - to_double(node.box.low)) <= limit;
  };
  const auto enter = [&](std::int32_t a, std::int32_t b) {
    const BoxTree::Node& one = tree.nodes()[a];
    const BoxTree::Node& other = tree.nodes()[b];
    if (box_gap_squared(one.box, other.box) > limit) return false;
    if (!is_tight(one) || !is_tight(other)) return true;
    const std::int32_t member = tree.items(one)[0].id;
    if (a != b) return sets.find(member) != sets.find(tree.items(other)[0].id);
    for (const BoxTree::Item& item : tree.items(one)) sets.join(member, item.id);
    return false;
  };
  tree.for_each_pair(enter, [&](const BoxTree::Item& a, const BoxTree::Item& b) {
    if (length_squared(to_double(a.box.low) - to_double(b.box.low)) <= limit) sets.join(a.id, b.id);
  });
}

}  // namespace

void merge_identical_vertices(Mesh& mesh) {
  constexpr std::size_t lookahead = 16;
  const std::size_t count = mesh.vertices.size();
  VertexMerger merger(count);
  std::vector<std::int32_t> merged_index(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (i + lookahead < count) merger.prefetch(mesh.vertices[i + lookahead]);
    merged_index[i] = merger.add(mesh.vertices[i]);
  }
  mesh.vertices = std::move(merger).take();
  if (mesh.vertices.size() == count) return;
  for (Triangle& triangle : mesh.triangles) {
    for (std::int32_t& corner : triangle) corner = merged_index[corner];
  }
}

std::vector<std::int32_t> weld_targets(std::span<const Vec3f> points, double distance) {
  DisjointSets sets(points.size());
  if (auto crowded = crowded_points(points, distance); !crowded.empty()) {
    join_near_points(BoxTree(std::move(crowded)), distance, sets);
  }
  return std::move(sets).roots();
}

}  // namespace kiln

// Most vertices have no near neighbour. A hashed grid of one bit a cell rules those out, and
// halving searches the rest, however densely they cluster.
#include "cook/weld.h"

#include <algorithm>
#include <bit>
#include <map>

#include "cook/boxes.h"
#include "cook/vertex_merger.h"
#include "core/bounds.h"
#include "core/hash.h"
#include "core/union_find.h"

namespace kiln {
namespace {

struct WeldPoint {
  Vec3f position;
  std::int32_t index;
};

struct CellVisit {
  std::uint32_t cell;  ///< Hashed.
  std::int32_t point;
};

/// Two points within the distance have cubes of that side around them which share a grid cell.
std::vector<CellVisit> cells_touched(std::span<const Vec3f> points, double distance) {
  constexpr double cell_size = 16;  // In weld distances.
  constexpr double reach = 0.55 / cell_size;
  // The shift keeps round coordinates off the borders, and makes truncation round down.
  constexpr double shift = 0x1p40 + 0.382;
  const double scale = 1 / (cell_size * max(distance, 1e-7));
  const auto cells = [scale](float x) {
    const double at = clamp(x * scale + shift, 1.5, 0x1p42 + 0.5);
    return std::pair{static_cast<std::int64_t>(at - reach), static_cast<std::int64_t>(at + reach)};
  };
  const auto hash = [](std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    return static_cast<std::uint32_t>(
        mix_bits(x * 0x9e3779b97f4a7c15ULL + y * 0xc2b2ae3d27d4eb4fULL + z));
  };
  std::vector<CellVisit> visits;
  visits.reserve(points.size() + points.size() / 3);
  for (std::int32_t i = 0; i < std::ssize(points); ++i) {
    const auto [x0, x1] = cells(points[i].x);
    const auto [y0, y1] = cells(points[i].y);
    const auto [z0, z1] = cells(points[i].z);
    for (auto x = x0; x <= x1; ++x) {
      for (auto y = y0; y <= y1; ++y) {
        for (auto z = z0; z <= z1; ++z) visits.push_back({hash(x, y, z), i});
      }
    }
  }
  return visits;
}

/// A set of hashed cells that may hold a few more than were added.
class CellBits {
 public:
  explicit CellBits(std::size_t least_words) : words_(std::bit_ceil(least_words + 1), 0) {}

  void prefetch(std::uint32_t cell) const { __builtin_prefetch(&words_[word_of(cell)]); }
  bool has(std::uint32_t cell) const { return (words_[word_of(cell)] >> (cell & 63) & 1) != 0; }
  void add(std::uint32_t cell) { words_[word_of(cell)] |= std::uint64_t{1} << (cell & 63); }

 private:
  std::size_t word_of(std::uint32_t cell) const { return cell >> 6 & (words_.size() - 1); }

  std::vector<std::uint64_t> words_;
};

/// All the points that have a near neighbour, and a few that only share a hashed cell.
std::vector<WeldPoint> weld_candidates(std::span<const Vec3f> points, double distance) {
  constexpr std::size_t lookahead = 24;
  const std::vector<CellVisit> visits = cells_touched(points, distance);
  CellBits visited(points.size() / 2);
  std::vector<std::uint32_t> repeats;
  for (std::size_t v = 0; v < visits.size(); ++v) {
    visited.prefetch(visits[min(v + lookahead, visits.size() - 1)].cell);
    if (visited.has(visits[v].cell)) repeats.push_back(visits[v].cell);
    visited.add(visits[v].cell);
  }
  CellBits repeated(repeats.size());  // Mostly small enough for the cache.
  for (const std::uint32_t cell : repeats) repeated.add(cell);
  std::vector<WeldPoint> candidates;
  for (const auto& [cell, point] : visits) {
    if (!repeated.has(cell)) continue;
    if (candidates.empty() || candidates.back().index != point)
      candidates.push_back({points[point], point});
  }
  return candidates;
}

/// The sets that it makes do not depend on the order in which it meets the points.
class NearPointJoiner {
 public:
  using Points = std::span<WeldPoint>;

  NearPointJoiner(double distance, DisjointSets& sets) : limit_(distance * distance), sets_(sets) {}

  /// Returns true only if the points are then all in one set.
  bool join_within(Points points) {
    if (points.size() <= few) {
      for (std::size_t i = 1; i < points.size(); ++i)
        join_pairs(points.first(i), points.subspan(i, 1));
      return std::ranges::all_of(points,
                                 [&](const WeldPoint& p) { return are_joined(p, points[0]); });
    }
    const Boundsf box = box_of(points);
    if (is_near(box.low, box.high)) {
      for (const WeldPoint& point : points) sets_.join(points[0].index, point.index);
      return true;
    }
    const auto [low, high] = halve(points, box);
    const bool is_low_whole = join_within(low);
    const bool are_whole = join_within(high) && is_low_whole;
    join_across(low, high, are_whole);
    return are_whole && are_joined(low[0], high[0]);
  }

 private:
  static constexpr std::size_t few = 12;

  static Boundsf box_of(Points points) {
    auto box = Boundsf::empty();
    for (const WeldPoint& point : points) box = merged(box, point.position);
    return box;
  }

  /// Moves the points that pass a test to the front, without a branch to mispredict.
  template <class Test>
  static Points gather(Points points, const Test& passes) {
    std::size_t count = 0;
    for (WeldPoint& point : points) {
      const bool is_kept = passes(point.position);
      std::swap(point, points[count]);
      count += is_kept ? 1 : 0;
    }
    return points.first(count);
  }

  static std::pair<Points, Points> halve(Points points, const Boundsf& box) {
    const int axis = longest_axis(box);
    const float middle = box.center()[axis];
    std::size_t below = gather(points, [&](const Vec3f& p) { return p[axis] < middle; }).size();
    if (below == 0) below = points.size() / 2;  // The box is at most one float32 step wide.
    return {points.first(below), points.subspan(below)};
  }

  bool is_near(const Vec3f& a, const Vec3f& b) const {
    return length_squared(to_double(a) - to_double(b)) <= limit_;
  }

  void join_pairs(Points one, Points other) {
    for (const WeldPoint& a : one) {
      for (const WeldPoint& b : other) {
        if (is_near(a.position, b.position)) sets_.join(a.index, b.index);
      }
    }
  }

  Points near_box(Points points, const Boundsf& box) const {
    return gather(points,
                  [&](const Vec3f& p) { return is_near(p, min(max(p, box.low), box.high)); });
  }

  bool are_joined(const WeldPoint& a, const WeldPoint& b) {
    return sets_.find(a.index) == sets_.find(b.index);
  }

  /// With `are_whole`, each side is one set, so one near pair is all that is needed.
  void join_across(Points one, Points other, bool are_whole) {
    if (are_whole) join_pairs(one.first(1), other.first(min<std::size_t>(other.size(), few)));
    const auto is_in_set = [&](const WeldPoint& point) { return are_joined(point, one[0]); };
    if (are_whole ? is_in_set(other[0])
                  : std::ranges::all_of(other, is_in_set) && std::ranges::all_of(one, is_in_set))
      return;
    one = near_box(one, box_of(other));
    if (one.empty()) return;
    other = near_box(other, box_of(one));
    if (one.size() < other.size()) std::swap(one, other);
    if (other.size() <= 1 || one.size() <= few) return join_pairs(one, other);
    const auto [low, high] = halve(one, box_of(one));
    join_across(low, other, are_whole);
    join_across(high, other, are_whole);
  }

  double limit_;
  DisjointSets& sets_;
};

/// Gives a new vertex to each exact position that was merged with a different one.
void part_rounded_vertices(std::span<const Vec3d> exact, std::vector<std::int32_t>& merged_index,
                           std::vector<Vec3f>& vertices) {
  std::vector<std::int32_t> first_of(vertices.size(), -1);
  std::map<std::array<double, 3>, std::int32_t> parted;
  for (std::int32_t v = 0; v < std::ssize(exact); ++v) {
    std::int32_t& first = first_of[merged_index[v]];
    if (first < 0) first = v;
    if (exact[first] == exact[v]) continue;
    const auto [entry, is_new] =
        parted.try_emplace({exact[v].x, exact[v].y, exact[v].z}, vertices.size());
    if (is_new) vertices.push_back(vertices[merged_index[v]]);
    merged_index[v] = entry->second;
  }
}

}  // namespace

void merge_identical_vertices(Mesh& mesh, std::span<const Vec3d> exact) {
  const std::size_t count = mesh.vertices.size();
  VertexMerger merger(count);
  std::vector<std::int32_t> merged_index(count);
  merger.add(mesh.vertices, merged_index.data());
  mesh.vertices = std::move(merger).take();
  if (mesh.vertices.size() == count) return;
  if (!exact.empty()) part_rounded_vertices(exact, merged_index, mesh.vertices);
  for (Triangle& triangle : mesh.triangles) {
    for (std::int32_t& corner : triangle) corner = merged_index[corner];
  }
}

std::vector<std::int32_t> weld_targets(std::span<const Vec3f> points, double distance) {
  DisjointSets sets(points.size());
  std::vector<WeldPoint> candidates = weld_candidates(points, distance);
  NearPointJoiner(distance, sets).join_within(candidates);
  return std::move(sets).roots();
}

}  // namespace kiln

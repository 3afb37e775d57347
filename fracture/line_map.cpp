#include "fracture/line_map.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "cook/box_tree.h"
#include "cook/lists.h"
#include "core/elementary.h"
#include "core/error.h"
#include "core/union_find.h"

namespace kiln {
namespace {

using MapEdge = std::array<std::int32_t, 2>;

double flat_turn(const Vec3d& a, const Vec3d& b, const Vec3d& c) { return cross(b - a, c - a).z; }

std::optional<DrawnLine> within_rectangle(DrawnLine line, const Vec3d& size) {
  for (int axis = 0; axis < 2; ++axis) {
    if (line[0][axis] > line[1][axis]) std::swap(line[0], line[1]);
    const auto [low, high] = line;
    if (high[axis] < 0 || low[axis] > size[axis]) return std::nullopt;
    const auto at = [&](double limit) {
      return line[0] + (line[1] - line[0]) * ((limit - line[0][axis]) / (line[1] - line[0])[axis]);
    };
    line = {low[axis] < 0 ? at(0) : low, high[axis] > size[axis] ? at(size[axis]) : high};
  }
  return line;
}

/// Edges that meet only at their ends.
class PlaneGraph {
 public:
  PlaneGraph(const Vec3d& size, double snap) : size_(size), snap_(snap) {}

  void add(const DrawnLine& line) { edges.push_back({point_at(line[0]), point_at(line[1])}); }

  /// Snapping bends edges, which can make new crossings, so this repeats.
  void untangle() {
    constexpr int most_rounds = 30;
    constexpr std::size_t most_edges = 1'000'000;
    for (int round = 0; split_edges(); ++round) {
      if (round < most_rounds && edges.size() < most_edges) continue;
      throw InputError({}, "the cutout's lines are too dense to tell apart",
                       "draw fewer, and at least a thousandth of the drawing apart");
    }
  }

  std::vector<Vec3d> points;
  std::vector<MapEdge> edges;

 private:
  std::int32_t point_at(Vec3d point) {
    std::array<std::int64_t, 2> square{};
    for (int axis = 0; axis < 2; ++axis) {
      if (point[axis] < snap_) point[axis] = 0;
      if (point[axis] > size_[axis] - snap_) point[axis] = size_[axis];
      square[axis] = static_cast<std::int64_t>(point[axis] / snap_);
    }
    for (std::int64_t x = square[0] - 1; x <= square[0] + 1; ++x) {
      const auto end = squares_.upper_bound({x, square[1] + 1});
      for (auto near = squares_.lower_bound({x, square[1] - 1}); near != end; ++near) {
        if (length(points[near->second] - point) < snap_) return near->second;
      }
    }
    points.push_back(point);
    return squares_.emplace(square, static_cast<std::int32_t>(points.size() - 1))->second;
  }

  [[nodiscard]] bool lies_on(const MapEdge& edge, std::int32_t point) const {
    const Vec3d along = points[edge[1]] - points[edge[0]];
    const Vec3d offset = points[point] - points[edge[0]];
    return point != edge[0] && point != edge[1] && dot(offset, along) > 0 &&
           dot(offset, along) < length_squared(along) &&
           abs(cross(along, offset).z) < 0.5 * snap_ * length(along);
  }

  /// Adds the points at which `edge` must bend to meet `other`.
  void add_stops(const MapEdge& edge, const MapEdge& other, std::vector<std::int32_t>& stops) {
    for (const std::int32_t end : other) {
      if (lies_on(edge, end)) stops.push_back(end);
    }
    if (lies_on(edge, other[0]) || lies_on(edge, other[1]) || lies_on(other, edge[0]) ||
        lies_on(other, edge[1])) {
      return;
    }
    const auto [first, second] = std::minmax(edge, other);
    const DrawnLine a{points[first[0]], points[first[1]]};
    const DrawnLine b{points[second[0]], points[second[1]]};
    const double before = flat_turn(b[0], b[1], a[0]);
    const double after = flat_turn(b[0], b[1], a[1]);
    if (before * after >= 0 || flat_turn(a[0], a[1], b[0]) * flat_turn(a[0], a[1], b[1]) >= 0) {
      return;
    }
    const std::int32_t crossing = point_at(a[0] + (a[1] - a[0]) * (before / (before - after)));
    if (crossing != edge[0] && crossing != edge[1]) stops.push_back(crossing);
  }

  /// Returns whether any edge was split.
  bool split_edges() {
    std::erase_if(edges, [](const MapEdge& edge) { return edge[0] == edge[1]; });
    for (MapEdge& edge : edges) std::ranges::sort(edge);
    sort_distinct(edges);
    std::vector<BoxTree::Item> items;
    for (const auto& [a, b] : edges) {
      const Boundsd box = inflated(merged(Boundsd{points[a], points[a]}, points[b]), snap_);
      items.push_back(
          {{to_float(box.low), to_float(box.high)}, static_cast<std::int32_t>(items.size())});
    }
    const BoxTree tree(items);
    std::vector<MapEdge> parts;
    for (const BoxTree::Item& item : items) {
      const MapEdge edge = edges[item.id];
      std::vector<std::int32_t> stops;
      tree.for_each_overlap(item.box, [&](std::int32_t e) { add_stops(edge, edges[e], stops); });
      std::ranges::sort(stops, {}, [&](std::int32_t stop) {
        return std::pair{dot(points[stop], points[edge[1]] - points[edge[0]]), stop};
      });
      stops.push_back(edge[1]);
      std::int32_t from = edge[0];
      for (const std::int32_t stop : stops) parts.push_back({std::exchange(from, stop), stop});
    }
    return std::exchange(edges, parts).size() != parts.size();
  }

  Vec3d size_;
  double snap_;
  std::multimap<std::array<std::int64_t, 2>, std::int32_t> squares_;
};

/// The walks along edges that keep one region on the left. Half-edge 2e runs along edge e.
struct MapWalks {
  std::vector<Loop> loops;
  std::vector<std::int32_t> loop_of;  ///< Each half-edge.
};

MapWalks walk_edges(const PlaneGraph& graph) {
  const auto start = [&](std::int32_t half) { return graph.edges[half / 2][half % 2]; };
  std::vector<std::tuple<std::int32_t, double, std::int32_t>> spokes;
  for (std::int32_t half = 0; half < 2 * std::ssize(graph.edges); ++half) {
    const Vec3d along = graph.points[start(half ^ 1)] - graph.points[start(half)];
    spokes.emplace_back(start(half), kiln::atan2(along.y, along.x), half);
  }
  std::ranges::sort(spokes);
  std::vector<std::int32_t> next(spokes.size());
  for (std::size_t first = 0, end = 0; first < spokes.size(); first = end) {
    while (end < spokes.size() && std::get<0>(spokes[end]) == std::get<0>(spokes[first])) ++end;
    for (std::size_t i = first; i < end; ++i) {
      next[std::get<2>(spokes[i]) ^ 1] = std::get<2>(spokes[(i == first ? end : i) - 1]);
    }
  }
  MapWalks walks{.loop_of = std::vector<std::int32_t>(next.size(), -1)};
  for (std::int32_t first = 0; first < std::ssize(next); ++first) {
    if (walks.loop_of[first] >= 0) continue;
    Loop& loop = walks.loops.emplace_back();
    for (std::int32_t half = first; walks.loop_of[half] < 0; half = next[half]) {
      walks.loop_of[half] = static_cast<std::int32_t>(walks.loops.size() - 1);
      loop.push_back(start(half));
    }
  }
  return walks;
}

/// Returns their length.
double drop_idle_edges(PlaneGraph& graph) {
  const std::vector<std::int32_t> loop_of = walk_edges(graph).loop_of;
  double idle = 0;
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    if (loop_of[2 * e] != loop_of[2 * e + 1]) continue;
    idle += length(graph.points[graph.edges[e][0]] - graph.points[graph.edges[e][1]]);
    graph.edges[e][0] = -1;
  }
  std::erase_if(graph.edges, [](const MapEdge& edge) { return edge[0] < 0; });
  return idle;
}

struct MeasuredLoop {
  Loop loop;
  double area = 0;
  Boundsd box = Boundsd::empty();

  [[nodiscard]] bool surrounds(const Vec3d& point, const std::vector<Vec3d>& points) const {
    if (!contains(box, {point, point})) return false;
    bool is_inside = false;
    for (std::size_t i = 0; i < loop.size(); ++i) {
      const Vec3d& a = points[loop[i]];
      const Vec3d& b = points[loop[(i + 1) % loop.size()]];
      if ((a.y > point.y) != (b.y > point.y) && (flat_turn(a, b, point) > 0) == (b.y > a.y)) {
        is_inside = !is_inside;
      }
    }
    return is_inside;
  }
};

/// A clockwise loop is a hole in the smallest region around it that it does not touch.
std::vector<std::vector<Loop>> nest_loops(const PlaneGraph& graph) {
  std::vector<MeasuredLoop> outlines;
  std::vector<MeasuredLoop> holes;
  for (Loop& loop : walk_edges(graph).loops) {
    MeasuredLoop measured;
    for (std::size_t i = 0; i < loop.size(); ++i) {
      const Vec3d& point = graph.points[loop[i]];
      measured.area +=
          flat_turn(graph.points[loop[0]], point, graph.points[loop[(i + 1) % loop.size()]]) / 2;
      measured.box = merged(measured.box, point);
    }
    measured.loop = std::move(loop);
    (measured.area > 0 ? outlines : holes).push_back(std::move(measured));
  }
  std::ranges::sort(outlines, {}, [](const MeasuredLoop& outline) {
    return std::tie(outline.box.low.y, outline.box.low.x, outline.loop);
  });
  DisjointSets joined(graph.points.size());
  for (const auto& [a, b] : graph.edges) joined.join(a, b);
  std::vector<std::vector<Loop>> regions;
  regions.reserve(outlines.size());
  for (const MeasuredLoop& outline : outlines) regions.push_back({outline.loop});
  for (const MeasuredLoop& hole : holes) {
    std::optional<std::size_t> host;
    for (std::size_t i = 0; i < outlines.size(); ++i) {
      if (outlines[i].surrounds(graph.points[hole.loop[0]], graph.points) &&
          joined.find(outlines[i].loop[0]) != joined.find(hole.loop[0]) &&
          (!host || outlines[i].area < outlines[*host].area)) {
        host = i;
      }
    }
    if (host) regions[*host].push_back(hole.loop);
  }
  return regions;
}

}  // namespace

LineMap map_lines(std::span<const DrawnLine> lines, const Vec3d& size, double snap) {
  PlaneGraph graph(size, snap);
  const std::array<Vec3d, 4> frame{Vec3d{}, {size.x, 0, 0}, {size.x, size.y, 0}, {0, size.y, 0}};
  for (std::size_t k = 0; k < frame.size(); ++k) graph.add({frame[k], frame[(k + 1) % 4]});
  for (const DrawnLine& line : lines) {
    if (const auto inside = within_rectangle(line, size)) graph.add(*inside);
  }
  graph.untangle();
  LineMap map{.idle_length = drop_idle_edges(graph)};
  map.regions = nest_loops(graph);
  map.points = std::move(graph.points);
  return map;
}

}  // namespace kiln

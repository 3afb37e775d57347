// Sweeps planes through a coarse copy of the part, and polishes the best by small steps. It then
// competes, on the part itself, with the planes of the faces at concave edges.
#include "cook/cut_search.h"

#include <algorithm>
#include <limits>
#include <map>

#include "cook/hull_estimate.h"
#include "cook/lists.h"
#include "cook/mass.h"
#include "cook/principal_axes.h"
#include "core/threads.h"

namespace kiln {
namespace {

struct ScoredCut {
  HalfSpace plane;
  double cost = std::numeric_limits<double>::infinity();

  [[nodiscard]] auto rank() const { return std::pair{cost, plane.key()}; }
};

struct CutSearchSettings {
  int grid;        ///< Cells along each side of the coarse copy.
  int directions;  ///< To sweep along.
  int stops;       ///< Planes in each sweep.
  int polished;    ///< How many of the best sweeps are polished.
  int face_planes;
  double least_bend;  ///< The sine of the angle from which a concave edge is a crease.
  double slack;       ///< HullEstimate's slack, as a share of the hull's volume over its area.
};

/// In the order of CutStrategy.
constexpr std::array<CutSearchSettings, 4> cut_search_settings{{{6, 3, 5, 0, 2, 0.1, 0.1},
                                                                {16, 16, 9, 2, 8, 0.1, 0.02},
                                                                {6, 3, 5, 0, 6, 0.1, 0.02},
                                                                {10, 3, 5, 0, 6, 0.6, 0.02}}};

/// One vertex for each cell of a grid, the outermost, with the edges between them. Faces are lost.
Polyhedron coarse_copy(const Polyhedron& shape, int grid) {
  const Boundsd box = shape.bounds();
  const auto reach = [&](const Vec3d& point) { return length_squared(point - box.center()); };
  Polyhedron coarse;
  std::vector<std::int32_t> in_cell(static_cast<std::size_t>(grid) * grid * grid, -1);
  std::vector<std::int32_t> number;
  number.reserve(shape.vertices.size());
  for (const Vec3d& vertex : shape.vertices) {
    int cell = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double size = box.size()[axis];
      const double share = size > 0 ? (vertex[axis] - box.low[axis]) / size : 0;
      cell = cell * grid + min(static_cast<int>(share * grid), grid - 1);
    }
    if (in_cell[cell] < 0) {
      in_cell[cell] = static_cast<std::int32_t>(coarse.vertices.size());
      coarse.vertices.push_back(vertex);
    }
    Vec3d& kept = coarse.vertices[in_cell[cell]];
    if (reach(vertex) > reach(kept)) kept = vertex;
    number.push_back(in_cell[cell]);
  }
  std::vector<std::pair<std::int32_t, std::int32_t>> ends;
  for (const PolyhedronEdge& edge : shape.edges) {
    const std::int32_t a = number[edge.from];
    const std::int32_t b = number[edge.to];
    if (a != b) ends.emplace_back(min(a, b), max(a, b));
  }
  sort_distinct(ends);
  for (const auto& [a, b] : ends) coarse.edges.push_back({a, b, no_face, no_face});
  return coarse;
}

/// The part's own axes, the mesh's, and the diagonals between the part's.
std::vector<Vec3d> sweep_directions(const Mat3d& inertia) {
  const auto [u, v, w] = principal_axes(inertia);
  std::vector<Vec3d> directions{u, v, w, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (const Vec3d& diagonal :
       {u + v, u - v, u + w, u - w, v + w, v - w, u + v + w, u + v - w, u - v + w, u - v - w}) {
    directions.push_back(normalized(diagonal));
  }
  return directions;
}

/// The planes of the faces with most concave edge, by length and sharpness.
std::vector<HalfSpace> planes_at_creases(const Polyhedron& shape, std::span<const HalfSpace> planes,
                                         const CutSearchSettings& settings, double tolerance) {
  std::map<std::array<std::int64_t, 4>, ScoredCut> by_plane;
  for (const PolyhedronEdge& edge : shape.edges) {
    if (edge.left == no_face || edge.right == no_face) continue;
    const Vec3d bend = cross(planes[edge.left].normal, planes[edge.right].normal);
    const double crease = dot(bend, shape.vertices[edge.to] - shape.vertices[edge.from]);
    if (crease >= 0 || length(bend) < settings.least_bend) continue;
    for (const HalfSpace& plane : {planes[edge.left], planes[edge.right]}) {
      const auto key = [](double x) { return static_cast<std::int64_t>(x + (x < 0 ? -0.5 : 0.5)); };
      const Vec3d n = plane.normal * 1e3;
      const std::array id{key(n.x), key(n.y), key(n.z), key(plane.offset / (1e4 * tolerance))};
      by_plane.try_emplace(id, ScoredCut{plane, 0}).first->second.cost += crease;
    }
  }
  std::vector<ScoredCut> ranked;
  ranked.reserve(by_plane.size());
  for (const auto& entry : by_plane) ranked.push_back(entry.second);
  std::ranges::sort(ranked, {}, &ScoredCut::rank);
  ranked.resize(std::min<std::size_t>(ranked.size(), settings.face_planes));
  std::vector<HalfSpace> best;
  for (const ScoredCut& cut : ranked) {
    if (cut.cost <= 0.1 * ranked[0].cost) best.push_back(cut.plane);
  }
  return best;
}

class CutSearch {
 public:
  CutSearch(const ConcavePart& part, const CutSearchSettings& settings, double tolerance)
      : part_(part), settings_(settings), tolerance_(tolerance) {
    const auto few = static_cast<std::size_t>(settings.grid) * settings.grid;
    coarse_ =
        part.shape.vertices.size() > few ? coarse_copy(part.shape, settings.grid) : part.shape;
    const MassProperties hull = mass_properties(hull_mesh(part.hull));
    slack_ = settings.slack * hull.volume / hull.area;
    center_ = hull.center;
    inertia_ = hull.inertia;
  }

  /// The best few of the sweeps, polished.
  [[nodiscard]] std::vector<HalfSpace> swept_planes() const {
    const std::vector<Vec3d> directions = sweep_directions(inertia_);
    std::vector<ScoredCut> cuts(settings_.directions);
    for_each_trial(cuts.size(), [&](std::size_t i) { cuts[i] = sweep(directions[i]); });
    std::ranges::sort(cuts, {}, &ScoredCut::rank);
    if (settings_.polished == 0) return {cuts[0].plane};
    std::vector<HalfSpace> planes(settings_.polished);
    for_each_trial(planes.size(), [&](std::size_t i) { planes[i] = polish(cuts[i].plane).plane; });
    return planes;
  }

  /// Judged on the part itself. The cost is infinite if none of them cuts it.
  [[nodiscard]] ScoredCut best_of(const std::vector<HalfSpace>& planes) const {
    std::vector<ScoredCut> cuts(planes.size());
    for_each_trial(cuts.size(), [&](std::size_t i) { cuts[i] = score(part_.shape, planes[i]); });
    return cuts.empty() ? ScoredCut{} : *std::ranges::min_element(cuts, {}, &ScoredCut::cost);
  }

 private:
  /// Trials on a small part are over before another thread could wake.
  void for_each_trial(std::size_t count, const std::function<void(std::size_t)>& trial) const {
    if (part_.shape.vertices.size() > 500) {
      parallel_for(count, trial);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) trial(i);
  }

  /// Halving a ring or a cup gains nothing by itself, yet is the way to later gains. So an even cut
  /// earns a credit, the larger the emptier the hull is.
  [[nodiscard]] double cost(double below, double above) const {
    constexpr double evenness = 0.5;
    return below + above - evenness * min(below, above) * part_.excess / part_.hull_volume;
  }

  [[nodiscard]] std::pair<double, double> extent_along(const Vec3d& direction) const {
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (const Vec3d& vertex : part_.hull.vertices) {
      low = min(low, dot(direction, vertex));
      high = max(high, dot(direction, vertex));
    }
    return {low, high};
  }

  [[nodiscard]] ScoredCut score(const Polyhedron& shape, const HalfSpace& plane) const {
    std::array<std::vector<Vec3d>, 2> sides;
    std::vector<double> heights;
    heights.reserve(shape.vertices.size());
    for (const Vec3d& vertex : shape.vertices) {
      const double height = plane.height(vertex);
      heights.push_back(abs(height) <= tolerance_ ? 0 : height);
      if (heights.back() != 0) sides[height > 0 ? 1 : 0].push_back(vertex);
    }
    if (sides[0].empty() || sides[1].empty()) return {plane};
    for (const PolyhedronEdge& edge : shape.edges) {
      const double a = heights[edge.from];
      const double b = heights[edge.to];
      if (a * b > 0 || a == b) continue;
      const Vec3d& from = shape.vertices[edge.from];
      const Vec3d crossing = from + (shape.vertices[edge.to] - from) * (a / (a - b));
      if (min(a, b) < 0) sides[0].push_back(crossing);
      if (max(a, b) > 0) sides[1].push_back(crossing);
    }
    return {plane,
            cost(estimate_hull_volume(sides[0], slack_), estimate_hull_volume(sides[1], slack_))};
  }

  /// One hull that grows slab by slab gives the volume on one side of every stop.
  [[nodiscard]] ScoredCut sweep(const Vec3d& direction) const {
    const int stops = settings_.stops;
    const auto [low, high] = extent_along(direction);
    const double step = (high - low) / (stops + 1);
    std::vector<std::vector<Vec3d>> slabs(stops + 1);
    std::vector<std::vector<Vec3d>> sections(stops);
    std::vector<double> places;
    const auto slab_at = [&](double place) { return clamp(static_cast<int>(place), 0, stops); };
    for (const Vec3d& vertex : coarse_.vertices) {
      places.push_back((dot(direction, vertex) - low) / step);
      slabs[slab_at(places.back())].push_back(vertex);
    }
    for (const PolyhedronEdge& edge : coarse_.edges) {
      const double a = places[edge.from];
      const double b = places[edge.to];
      const Vec3d& from = coarse_.vertices[edge.from];
      for (int k = slab_at(min(a, b)); k < slab_at(max(a, b)); ++k) {
        sections[k].push_back(from + (coarse_.vertices[edge.to] - from) * ((k + 1 - a) / (b - a)));
      }
    }
    std::vector<double> above(stops);
    HullEstimate upper(slack_);
    for (int k = stops - 1; k >= 0; --k) {
      upper.add(sections[k]);
      upper.add(slabs[k + 1]);
      above[k] = upper.volume();
    }
    ScoredCut best;
    HullEstimate lower(slack_);
    for (int k = 0; k < stops; ++k) {
      lower.add(sections[k]);
      lower.add(slabs[k]);
      const double value = cost(lower.volume(), above[k]);
      if (value < best.cost) best = {{direction, low + step * (k + 1)}, value};
    }
    return best;
  }

  /// The middle of the section, about which a tilt disturbs the cut least.
  [[nodiscard]] Vec3d pivot_of(const HalfSpace& plane) const {
    Boundsd box = Boundsd::empty();
    for (const PolyhedronEdge& edge : coarse_.edges) {
      const Vec3d& from = coarse_.vertices[edge.from];
      if ((plane.height(from) < 0) != (plane.height(coarse_.vertices[edge.to]) < 0)) {
        box = merged(box, from);
      }
    }
    const Vec3d middle = box.low.x <= box.high.x ? box.center() : center_;
    return middle - plane.normal * plane.height(middle);
  }

  /// A compass search over the plane's offset and two tilts, with steps that halve.
  [[nodiscard]] ScoredCut polish(const HalfSpace& start) const {
    ScoredCut best = score(coarse_, start);
    const auto improves = [&](const HalfSpace& plane) {
      const ScoredCut trial = score(coarse_, plane);
      const bool better = trial.cost < best.cost;
      if (better) best = trial;
      return better;
    };
    const auto [low, high] = extent_along(start.normal);
    double shift = 0.5 * (high - low) / (settings_.stops + 1);
    double tilt = 0.3;
    constexpr int rounds = 3;
    for (int round = 0; round < rounds; ++round, shift /= 2, tilt /= 2) {
      const HalfSpace from = best.plane;
      if (!improves({from.normal, from.offset + shift}))
        improves({from.normal, from.offset - shift});
      const Vec3d pivot = pivot_of(best.plane);
      const auto tilted = [&](const Vec3d& towards) {
        const Vec3d normal = normalized(best.plane.normal + towards * tilt);
        return HalfSpace{normal, dot(normal, pivot)};
      };
      const Vec3d across = perpendicular(from.normal);
      for (const Vec3d& towards : {across, cross(from.normal, across)}) {
        if (!improves(tilted(towards))) improves(tilted(-towards));
      }
    }
    return best;
  }

  const ConcavePart& part_;
  CutSearchSettings settings_;
  double tolerance_;
  Polyhedron coarse_;
  double slack_ = 0;
  Vec3d center_{};
  Mat3d inertia_{};
};

}  // namespace

HalfSpace best_cut(const ConcavePart& part, std::span<const HalfSpace> face_planes,
                   CutStrategy strategy, double tolerance) {
  const CutSearchSettings& settings = cut_search_settings[static_cast<std::size_t>(strategy)];
  const CutSearch search(part, settings, tolerance);
  std::vector<HalfSpace> planes = planes_at_creases(part.shape, face_planes, settings, tolerance);
  if (strategy == CutStrategy::creases || strategy == CutStrategy::sharp_creases) {
    if (const ScoredCut cut = search.best_of(planes); is_finite(cut.cost)) return cut.plane;
  }
  for (const HalfSpace& plane : search.swept_planes()) planes.push_back(plane);
  return planes.size() == 1 ? planes[0] : search.best_of(planes).plane;
}

}  // namespace kiln

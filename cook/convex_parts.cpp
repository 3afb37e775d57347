#include "cook/convex_parts.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cook/hull_estimate.h"
#include "cook/solid.h"
#include "core/union_find.h"

namespace kiln {
namespace {

/// A part whose hull is less empty than this is convex.
constexpr double convex_emptiness = 1e-3;

/// Beyond this many, loose pieces stay together until cuts have sorted them into smaller groups.
constexpr std::size_t most_loose_pieces = 64;

/// The sets of vertices that edges join.
std::vector<Polyhedron> linked_pieces(Polyhedron shape) {
  DisjointSets sets(shape.vertices.size());
  for (const PolyhedronEdge& edge : shape.edges) sets.join(edge.from, edge.to);
  std::vector<Polyhedron> pieces;
  std::vector<std::size_t> piece_of(shape.vertices.size());
  std::vector<std::int32_t> number(shape.vertices.size());
  for (std::int32_t v = 0; v < std::ssize(shape.vertices); ++v) {
    if (sets.find(v) == v) {
      if (pieces.size() == most_loose_pieces) return {std::move(shape)};
      piece_of[v] = pieces.size();
      pieces.emplace_back();
    }
    piece_of[v] = piece_of[sets.find(v)];
    std::vector<Vec3d>& vertices = pieces[piece_of[v]].vertices;
    number[v] = static_cast<std::int32_t>(vertices.size());
    vertices.push_back(shape.vertices[v]);
  }
  for (const auto& [from, to, left, right] : shape.edges) {
    pieces[piece_of[from]].edges.push_back({number[from], number[to], left, right});
  }
  return pieces;
}

void append_piece(Polyhedron& shape, const Polyhedron& piece) {
  const auto first = static_cast<std::int32_t>(shape.vertices.size());
  shape.vertices.insert(shape.vertices.end(), piece.vertices.begin(), piece.vertices.end());
  for (const auto& [from, to, left, right] : piece.edges) {
    shape.edges.push_back({first + from, first + to, left, right});
  }
}

bool is_dense(const Polyhedron& shape) { return shape.vertices.size() > 1000; }

/// Close enough to choose cuts by, and far quicker where thousands of vertices lie on the hull.
ConvexHull rough_hull(const Polyhedron& shape) {
  HullEstimate estimate(1e-3 * min_component(shape.bounds().size()));
  estimate.add(shape.vertices);
  return convex_hull(estimate.volume() > 0 ? estimate.vertices() : shape.vertices);
}

class Parting {
 public:
  Parting(const Meshd& mesh, const PartingOptions& options) : options_(options) {
    std::vector<std::int32_t> faces(mesh.triangles.size());
    std::iota(faces.begin(), faces.end(), 0);
    for (const auto& [a, b, c] : mesh.triangles) {
      const Vec3d& corner = mesh.vertices[a];
      const Vec3d area = cross(mesh.vertices[b] - corner, mesh.vertices[c] - corner);
      const Vec3d normal = length_squared(area) > 0 ? normalized(area) : area;
      planes_.push_back({normal, dot(normal, corner)});
    }
    Polyhedron whole = polyhedron_of(mesh, faces);
    closed_ = std::ranges::count(whole.edges, no_face, &PolyhedronEdge::right) == 0;
    const MassProperties mass = closed_ ? mass_properties(mesh) : MassProperties{};
    closed_ = mass.volume > 0;
    // Wide enough to take a tilted flat face, whose corners float32 has rounded, as one plane.
    tolerance_ = 4 * cut_tolerance(whole.bounds(), mass);
    add_parts(pieces_of(std::move(whole)));
  }

  std::vector<ConvexHull> run() {
    for (int cuts = 0; cuts < options_.parts && std::ssize(parts_) < options_.parts; ++cuts) {
      double excess = 0;
      double volume = 0;
      for (const ConcavePart& part : parts_) {
        excess += part.excess;
        volume += part.hull_volume;
      }
      if (excess <= options_.emptiness * volume) break;
      cut(std::ranges::max_element(parts_, {}, &ConcavePart::excess) - parts_.begin());
    }
    std::vector<ConvexHull> hulls;
    hulls.reserve(parts_.size());
    for (ConcavePart& part : parts_) {
      hulls.push_back(is_dense(part.shape) ? convex_hull(part.shape.vertices)
                                           : std::move(part.hull));
    }
    return hulls;
  }

 private:
  /// A third of each face's area times its height, summed edge by edge.
  [[nodiscard]] double volume_of(const Polyhedron& shape) const {
    if (!closed_) return 0;
    const Vec3d origin = shape.vertices[0];
    double six_volumes = 0;
    for (const PolyhedronEdge& edge : shape.edges) {
      const Vec3d swept =
          cross(shape.vertices[edge.from] - origin, shape.vertices[edge.to] - origin);
      const HalfSpace& left = planes_[edge.left];
      const HalfSpace& right = planes_[edge.right];
      six_volumes += right.height(origin) * dot(right.normal, swept) -
                     left.height(origin) * dot(left.normal, swept);
    }
    return six_volumes / 6;
  }

  /// What only a hole in a face joins to the rest stays with the smallest piece around it: a bore,
  /// a cavity, or a cavity's flat wall in the plane of a cut.
  [[nodiscard]] std::vector<Polyhedron> pieces_of(Polyhedron shape) const {
    std::vector<Polyhedron> pieces = linked_pieces(std::move(shape));
    if (pieces.size() < 2) return pieces;
    std::vector<double> volumes;
    std::vector<Boundsd> boxes;
    for (const Polyhedron& piece : pieces) {
      volumes.push_back(volume_of(piece));
      boxes.push_back(piece.bounds());
    }
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const bool is_hollow = closed_ && volumes[i] <= tolerance_ * length_squared(boxes[i].size());
      std::size_t host = i;
      for (std::size_t j = 0; is_hollow && j < pieces.size(); ++j) {
        if (volumes[j] > abs(volumes[i]) && !pieces[j].empty() &&
            (host == i || volumes[j] < volumes[host]) &&
            contains(inflated(boxes[j], 2 * tolerance_), boxes[i])) {
          host = j;
        }
      }
      if (host != i) append_piece(pieces[host], std::exchange(pieces[i], {}));
    }
    std::erase_if(pieces, [](const Polyhedron& piece) { return piece.empty(); });
    return pieces;
  }

  void add_parts(std::vector<Polyhedron> shapes) {
    for (Polyhedron& shape : shapes) {
      ConcavePart& part = parts_.emplace_back(ConcavePart{.shape = std::move(shape)});
      part.hull = is_dense(part.shape) ? rough_hull(part.shape) : convex_hull(part.shape.vertices);
      part.hull_volume = hull_volume(part.hull);
      const double excess = part.hull_volume - max(volume_of(part.shape), 0.0);
      if (!part.hull.thickened && excess > convex_emptiness * part.hull_volume) {
        part.excess = excess;
      }
    }
  }

  void cut(std::ptrdiff_t index) {
    const HalfSpace plane = best_cut(parts_[index], planes_, options_.strategy, tolerance_);
    const ConcavePart part = std::move(parts_[index]);
    parts_.erase(parts_.begin() + index);
    std::vector<Polyhedron> shapes;
    for (const HalfSpace& keep : {plane, plane.opposite()}) {
      Polyhedron side = part.shape;
      // A sheet may lie in the plane facing either way, so one side reaches a little past it.
      const double past = closed_ || !shapes.empty() ? 0 : 2 * tolerance_;
      clip(side, {keep.normal, keep.offset + past},
           closed_ ? static_cast<std::int32_t>(planes_.size()) : no_face, tolerance_);
      planes_.push_back(keep);
      std::ranges::move(pieces_of(std::move(side)), std::back_inserter(shapes));
    }
    add_parts(std::move(shapes));
  }

  PartingOptions options_;
  bool closed_ = false;
  double tolerance_ = 0;
  std::vector<HalfSpace> planes_;  ///< By face label: the triangles, then the cuts.
  std::vector<ConcavePart> parts_;
};

}  // namespace

std::vector<ConvexHull> convex_parts(const Meshd& mesh, const PartingOptions& options) {
  return Parting(mesh, options).run();
}

}  // namespace kiln

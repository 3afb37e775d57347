// A walk over the inner side of the surface stays within one part if, at each edge, it goes on to
// the nearest triangle round that edge. A triangle that it meets from the front has lost its twin.
#include "fracture/unweld.h"

#include <algorithm>
#include <limits>

#include "cook/adjacency.h"
#include "cook/boxes.h"
#include "cook/lists.h"
#include "cook/mass.h"
#include "cook/mesh_edit.h"
#include "core/elementary.h"
#include "core/union_find.h"

namespace kiln {
namespace {

/// An edge of a triangle, or of its reversed twin.
struct SideEdge {
  std::int32_t half_edge;
  bool reversed;

  bool operator==(const SideEdge&) const = default;
};

class PartWalker {
 public:
  PartWalker(const Mesh& mesh, const EdgeRings& rings)
      : mesh_(mesh), rings_(rings), twin_(mesh.triangles.size(), -1), corners_(2 * rings.size()) {
    const Boundsf box = bounds_of(mesh);
    rounding_ = 1e-5 * max_component(box.size()) + 1e-6 * farthest_coordinate(box);
    for (std::int32_t t = 0; t < std::ssize(twin_); ++t) sources.push_back(t);
  }

  /// Returns whether every step can be walked back.
  bool walk() {
    for (std::size_t side = 0; side < sources.size(); ++side) {
      for (int k = 0; k < 3; ++k) {
        const SideEdge edge{3 * sources[side] + k, side >= twin_.size()};
        const SideEdge next = next_inward(edge);
        if (next_inward(next) != edge) return false;
        if (next.reversed && twin_[next.half_edge / 3] < 0) {
          twin_[next.half_edge / 3] = static_cast<std::int32_t>(sources.size());
          sources.push_back(next.half_edge / 3);
        }
        corners_.join(corner_at(edge, true), corner_at(next, false));
      }
    }
    return true;
  }

  /// Twins are not yet reversed. `origins` gets the old number of each vertex.
  Mesh parted_mesh(std::vector<std::int32_t>& origins) {
    Mesh result{.triangles = std::vector<Triangle>(sources.size())};
    std::vector<std::int32_t> number(3 * sources.size());
    for (std::int32_t corner = 0; corner < std::ssize(number); ++corner) {
      if (corners_.find(corner) == corner) {
        number[corner] = static_cast<std::int32_t>(origins.size());
        origins.push_back(mesh_.triangles[sources[corner / 3]][corner % 3]);
        result.vertices.push_back(mesh_.vertices[origins.back()]);
      }
      result.triangles[corner / 3][corner % 3] = number[corners_.find(corner)];
    }
    return result;
  }

  std::vector<std::int32_t> sources;  ///< Each triangle, and then those that have a twin.

 private:
  [[nodiscard]] std::int32_t corner_at(const SideEdge& edge, bool start) const {
    const std::int32_t triangle = edge.half_edge / 3;
    return 3 * (edge.reversed ? twin_[triangle] : triangle) +
           (edge.half_edge + (start != edge.reversed ? 0 : 1)) % 3;
  }

  /// How unsure the angle is between two triangles that reach so far from their edge [rad].
  [[nodiscard]] double slack_between(const Vec3d& a, const Vec3d& b) const {
    return min(rounding_ / length(a) + rounding_ / length(b), 0.05);
  }

  [[nodiscard]] SideEdge next_inward(const SideEdge& edge) const {
    const auto point = [&](std::int32_t vertex) { return to_double(mesh_.vertices[vertex]); };
    std::int32_t from = edge_start(mesh_.triangles, edge.half_edge);
    std::int32_t to = edge_end(mesh_.triangles, edge.half_edge);
    if (edge.reversed) std::swap(from, to);
    const Vec3d along = normalized(point(to) - point(from));
    const auto spoke = [&](std::int32_t half_edge) {
      const Vec3d apex = point(edge_apex(mesh_.triangles, half_edge)) - point(from);
      return apex - along * dot(apex, along);
    };
    const Vec3d own = spoke(edge.half_edge);
    double widest = 0;
    for (auto half = rings_[edge.half_edge]; half != edge.half_edge; half = rings_[half]) {
      widest = max(widest, slack_between(own, spoke(half)));
    }
    SideEdge best{edge.half_edge, !edge.reversed};
    double least = std::numeric_limits<double>::infinity();
    for (auto half = rings_[edge.half_edge]; half != edge.half_edge; half = rings_[half]) {
      const SideEdge other{half, edge_start(mesh_.triangles, half) == from};
      const Vec3d out = spoke(half);
      double angle = kiln::atan2(dot(out, cross(own, along)), dot(out, own));
      if (angle < slack_between(own, out)) angle += 2 * pi;
      // Of triangles that lie on each other, the part's own is the one that needs no twin.
      if (other.reversed) angle += widest;
      if (angle < least) {
        least = angle;
        best = other;
      }
    }
    return best;
  }

  const Mesh& mesh_;
  const EdgeRings& rings_;
  double rounding_ = 0;  ///< How far a file's digits and the weld may have moved a vertex [m].
  std::vector<std::int32_t> twin_;
  DisjointSets corners_;
};

template <class T>
void gather_rows(std::vector<T>& rows, const std::vector<std::int32_t>& sources) {
  if (!rows.empty()) rows = items_at<T>(rows, sources);
}

/// A walk that got out of its part goes round the outside, and makes a shell that is inside out.
bool twins_face_outward(const Mesh& mesh, const Adjacency& adjacency, std::size_t first_twin) {
  const Components shells = components_by_edge(adjacency);
  std::vector<double> volumes(shells.count, 0);
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    const Vec3f arm = mesh.vertices[mesh.triangles[t][0]] - mesh.vertices[0];
    volumes[shells.of_triangle[t]] += dot(to_double(arm), area_vector(mesh, mesh.triangles[t]));
  }
  return std::ranges::all_of(std::span(shells.of_triangle).subspan(first_twin),
                             [&](std::int32_t shell) { return volumes[shell] > 0; });
}

}  // namespace

void unweld_parts(Asset& asset) {
  const EdgeRings rings = edge_rings(asset.mesh.triangles);
  const EdgeFaults faults = find_edge_faults(asset.mesh.triangles, rings);
  if (!faults.open.empty() || faults.nonmanifold.empty()) return;
  PartWalker walker(asset.mesh, rings);
  if (!walker.walk()) return;
  std::vector<std::int32_t> origins;
  Mesh mesh = walker.parted_mesh(origins);
  Surface surface = asset.surface;
  gather_rows(surface.uvs, walker.sources);
  gather_rows(surface.normals, walker.sources);
  gather_rows(surface.material, walker.sources);
  const std::size_t first_twin = asset.mesh.triangles.size();
  for (std::size_t t = first_twin; t < mesh.triangles.size(); ++t) {
    turn_triangle(mesh, surface, static_cast<std::int32_t>(t));
  }
  Adjacency adjacency = build_adjacency(mesh.triangles);
  if (!is_closed(mesh.triangles) || !twins_face_outward(mesh, adjacency, first_twin)) return;
  asset.mesh = std::move(mesh);
  asset.adjacency = std::move(adjacency);
  asset.surface = std::move(surface);
  gather_rows(asset.tets.embedding_cell, origins);
  gather_rows(asset.tets.embedding_weights, origins);
}

}  // namespace kiln

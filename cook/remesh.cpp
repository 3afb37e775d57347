#include "cook/remesh.h"

#include <algorithm>

#include "cook/adjacency.h"
#include "cook/contour.h"
#include "cook/lists.h"
#include "cook/mass.h"
#include "cook/mesh_edit.h"
#include "cook/solid_check.h"
#include "core/threads.h"

namespace kiln {
namespace {

/// In cells. Above half a cell's diagonal, so that a thickened sheet has no gaps.
constexpr double sheet_half_thickness = 0.9;

/// Sized for about the same number of triangles, whatever the shape.
Lattice remeshing_lattice(const Mesh& mesh) {
  constexpr double surface_cells = 60000;
  constexpr double most_across = 320;
  constexpr double fewest_across = 96;
  const Boundsf bounds = bounds_of(mesh);
  const Vec3d size = to_double(bounds.high) - to_double(bounds.low);
  const double longest = max_component(size);
  const double cell = clamp(sqrt(mass_properties(mesh).area / surface_cells), longest / most_across,
                            longest / fewest_across);
  // An odd margin keeps nodes off the faces of boxes.
  const Vec3d margin = Vec3d{2.4713, 2.5319, 2.4877} * cell;
  Lattice lattice{.origin = to_double(bounds.low) - margin, .spacing = {cell, cell, cell}};
  for (int axis = 0; axis < 3; ++axis)
    lattice.nodes[axis] = static_cast<int>(size[axis] / cell) + 7;
  return lattice;
}

struct SolidsAndSheets {
  Mesh solids;
  Mesh sheets;
};

/// A part is a sheet if most of it has no solid a cell deep behind it.
SolidsAndSheets separate_sheets(const Mesh& mesh, double cell) {
  constexpr double surely_inside = 0.7;
  const TriangleTree tree(mesh);
  std::vector<double> backing(mesh.triangles.size());
  parallel_for(backing.size(), [&](std::size_t index) {
    const Corners& triangle = tree.triangles()[index];
    const Vec3d normal = vector_area(triangle);
    const double area = length(normal);
    if (area == 0) return;
    const std::vector<Vec3d> points = spread_points(triangle, 4 * cell);
    for (const Vec3d& point : points) {
      const bool is_backed = tree.winding_number(point - normal * (cell / area)) > surely_inside;
      backing[index] += (is_backed ? area : -area) / static_cast<double>(points.size());
    }
  });
  const Components parts = components_by_edge(build_adjacency(mesh.triangles));
  std::vector<double> votes(parts.count);
  for (std::size_t index = 0; index < backing.size(); ++index) {
    votes[parts.of_triangle[index]] += backing[index];
  }
  SolidsAndSheets sorted{{.vertices = mesh.vertices}, {.vertices = mesh.vertices}};
  for (std::size_t index = 0; index < backing.size(); ++index) {
    Mesh& kind = votes[parts.of_triangle[index]] > 0 ? sorted.solids : sorted.sheets;
    kind.triangles.push_back(mesh.triangles[index]);
  }
  return sorted;
}

/// The last point from `inside` towards `outside` where `holds`.
template <class Predicate>
Vec3d bisect_lattice_edge(Vec3d inside, Vec3d outside, Predicate holds) {
  for (int round = 0; round < 8; ++round) {
    const Vec3d middle = (inside + outside) / 2;
    (holds(middle) ? inside : outside) = middle;
  }
  return (inside + outside) / 2;
}

/// The solid: what the solid parts wind around, and what lies near a sheet.
class WindingField {
 public:
  WindingField(const Lattice& lattice, const SolidsAndSheets& parts)
      : lattice_(lattice),
        solids_(parts.solids),
        sheets_(parts.sheets),
        reach_(sheet_half_thickness * lattice.spacing.x),
        in_solid_(nodes_inside(lattice, solids_)),
        in_sheet_(nodes_near(lattice, sheets_, reach_)) {}

  NodeFlags inside_nodes() const {
    NodeFlags inside(lattice_.count());
    lattice_.for_each_cell([&](std::int32_t node) {
      if ((in_solid_[node] | in_sheet_[node]) == 0) return;
      inside[node] = min_component(lattice_.node(node)) > 0 ? 1 : 0;
    });
    return inside;
  }

  EdgeCrossing crossing(std::int32_t inside_node, std::int32_t outside_node) const {
    const Vec3d inside = lattice_.position(lattice_.node(inside_node));
    const Vec3d outside = lattice_.position(lattice_.node(outside_node));
    if (in_sheet_[inside_node] == 0) return solid_crossing(inside, outside);
    const EdgeCrossing sheet = sheet_crossing(inside, outside);
    if (in_solid_[inside_node] == 0) return sheet;
    const EdgeCrossing solid = solid_crossing(inside, outside);
    return length_squared(solid.point - inside) > length_squared(sheet.point - inside) ? solid
                                                                                       : sheet;
  }

 private:
  EdgeCrossing solid_crossing(const Vec3d& inside, const Vec3d& outside) const {
    if (const auto hit = solids_.first_crossing(outside, inside)) {
      return {hit->point, normalized(vector_area(solids_.triangles()[hit->triangle]))};
    }
    return {bisect_lattice_edge(
        inside, outside, [&](const Vec3d& point) { return solids_.winding_number(point) > 0.5; })};
  }

  EdgeCrossing sheet_crossing(const Vec3d& inside, const Vec3d& outside) const {
    const Vec3d point = bisect_lattice_edge(inside, outside, [&](const Vec3d& middle) {
      return sheets_.nearest(middle, reach_).has_value();
    });
    const Vec3d foot = sheets_.nearest(point)->point;
    const Vec3d normal = normalized(point - foot);
    return {foot + normal * reach_, normal};
  }

  const Lattice& lattice_;
  TriangleTree solids_;
  TriangleTree sheets_;
  double reach_;
  NodeFlags in_solid_;
  NodeFlags in_sheet_;
};

/// Drops the specks and bubbles that gaps and fins finer than a cell leave behind.
Mesh without_lattice_specks(const Meshd& mesh, double cell) {
  const Components shells = components_by_vertex(mesh.triangles);
  std::vector<double> volumes(shells.count);
  std::vector<double> areas(shells.count);
  for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
    const Corners triangle = corners_of(mesh, mesh.triangles[index]);
    volumes[shells.of_triangle[index]] +=
        dot(triangle[0] - mesh.vertices[0], vector_area(triangle)) / 3;
    areas[shells.of_triangle[index]] += length(vector_area(triangle));
  }
  Mesh kept;
  if (volumes.empty()) return kept;
  const double speck = min(27 * cell * cell * cell, std::ranges::max(volumes) / 2);
  kept.vertices = narrowed(mesh.vertices);
  for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
    const std::int32_t shell = shells.of_triangle[index];
    const bool is_crack = volumes[shell] < 0 && -volumes[shell] < areas[shell] * cell / 2;
    if (abs(volumes[shell]) >= speck && !is_crack) kept.triangles.push_back(mesh.triangles[index]);
  }
  remove_unused_vertices(kept);
  return kept;
}

/// Contouring can fold the surface through itself at a sharp or thin place. Smoothing just there
/// undoes that.
void smooth_out_crossings(Mesh& mesh) {
  constexpr int max_rounds = 12;
  for (int round = 0; round < max_rounds; ++round) {
    const std::vector<Triangle> crossing = crossing_triangles(mesh);
    if (crossing.empty()) return;
    std::vector<Vec3d> sums(mesh.vertices.size(), Vec3d{});
    std::vector<int> counts(mesh.vertices.size());
    for (const Triangle& triangle : mesh.triangles) {
      for (const std::int32_t vertex : triangle) {
        sums[vertex] += centroid_of(corners_of(mesh, triangle));
        ++counts[vertex];
      }
    }
    for (const Triangle& triangle : crossing) {
      for (const std::int32_t vertex : triangle)
        mesh.vertices[vertex] = to_float(sums[vertex] / counts[vertex]);
    }
  }
}

Remeshed remesh_parts(const Lattice& lattice, const SolidsAndSheets& parts) {
  const double cell = lattice.spacing.x;
  const WindingField field(lattice, parts);
  const Meshd surface =
      contour(lattice, field.inside_nodes(),
              [&](std::int32_t in, std::int32_t out) { return field.crossing(in, out); });
  return {.mesh = without_lattice_specks(surface, cell),
          .cell_size = cell,
          .sheet_thickness = parts.sheets.triangles.empty() ? 0 : 2 * sheet_half_thickness * cell};
}

}  // namespace

Remeshed remesh_by_winding(const Mesh& mesh) {
  const Lattice lattice = remeshing_lattice(mesh);
  Remeshed result = remesh_parts(lattice, separate_sheets(mesh, lattice.spacing.x));
  // Parts may lean on others that were set aside as sheets, and enclose nothing without them.
  if (result.mesh.triangles.empty()) result = remesh_parts(lattice, {.sheets = mesh});
  smooth_out_crossings(result.mesh);
  return result;
}

}  // namespace kiln

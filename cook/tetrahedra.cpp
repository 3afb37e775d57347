// Cuts a lattice over the bounding box into tetrahedra, keeps those in the solid, and fits their
// outside to its surface. After Molino et al. 2003, "A Crystalline, Red Green Strategy for Meshing
// Highly Deformable Objects with Tetrahedra", without the refinement.
#include "cook/tetrahedra.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cook/box_search.h"
#include "cook/lattice.h"
#include "cook/lists.h"
#include "cook/mass.h"
#include "cook/tet_fit.h"
#include "core/error.h"
#include "core/threads.h"

namespace kiln {
namespace {

/// A cube as five tetrahedra. Neighbouring cubes take mirror images, so that their faces match.
constexpr int tets_of_cube[5][4] = {
    {1, 2, 4, 7}, {0, 1, 2, 4}, {3, 2, 1, 7}, {5, 1, 4, 7}, {6, 4, 2, 7}};

double six_tet_volumes(const std::array<Vec3d, 4>& p) {
  return dot(cross(p[1] - p[0], p[2] - p[0]), p[3] - p[0]);
}

/// Spans the bounding box exactly, with cubes that are at most twice as long as they are thick.
Lattice tet_lattice(const Mesh& mesh, double size) {
  constexpr double max_lattice_nodes = 64e6;
  const Boundsf bounds = bounds_of(mesh);
  const Vec3d extent = to_double(bounds.high) - to_double(bounds.low);
  const MassProperties mass = mass_properties(mesh);
  if (!(size > 0)) throw InputError({}, "the size of a tetrahedron must be above 0", "");
  if (!(mass.volume > 0 && min_component(extent) > 0)) {
    throw InputError({}, "the mesh encloses no volume to fill with tetrahedra", "add --solidify");
  }
  const auto cubes_at = [&](double side) {
    Vec3d cubes{};
    for (int axis = 0; axis < 3; ++axis) cubes[axis] = std::ceil(extent[axis] / side * (1 - 1e-5));
    return cubes;
  };
  const auto fits = [&](double side) {
    const Vec3d n = cubes_at(side);
    const double filled =
        min((mass.volume / side + mass.area / 2) / (side * side), n.x * n.y * n.z);
    return 5 * filled <= max_tetrahedra && (n.x + 1) * (n.y + 1) * (n.z + 1) <= max_lattice_nodes;
  };
  const double widest = 2 * min_component(extent);
  const double side = min(size, widest);
  if (!fits(widest)) {
    throw InputError(
        {},
        fmt::format(
            "the mesh is only {:.3g} m thick, so well-shaped tetrahedra would number more than {}",
            min_component(extent), max_tetrahedra),
        "make it thicker, or use a smaller piece of it");
  }
  if (!fits(side)) {
    double enough = widest;
    while (fits(enough / 1.05)) enough /= 1.05;
    throw InputError(
        {}, fmt::format("tetrahedra of size {} m would number more than {}", size, max_tetrahedra),
        fmt::format("use a size of {:.2g} or more; the mesh is {:.3g} m long", enough * 1.06,
                    max_component(extent)));
  }
  const Vec3d cubes = cubes_at(side);
  Lattice lattice{.origin = to_double(bounds.low)};
  for (int axis = 0; axis < 3; ++axis) {
    lattice.spacing[axis] = extent[axis] / cubes[axis];
    lattice.nodes[axis] = static_cast<std::int32_t>(cubes[axis]) + 1;
  }
  return lattice;
}

/// Numbers the nodes that `cells` use from 0, in order of first use.
template <class Position>
TetCage gather_tet_cage(std::vector<TetCell> cells, std::size_t node_count, Position position) {
  TetCage cage{.cells = std::move(cells)};
  std::vector<std::int32_t> renumbered(node_count, -1);
  for (TetCell& cell : cage.cells) {
    for (std::int32_t& node : cell) {
      if (renumbered[node] < 0) {
        renumbered[node] = static_cast<std::int32_t>(cage.nodes.size());
        cage.nodes.push_back(position(node));
      }
      node = renumbered[node];
    }
  }
  return cage;
}

/// The tetrahedra of every cube that may touch the solid.
TetCage candidate_tets(const Lattice& lattice, const TriangleTree& surface) {
  const NodeFlags inside = nodes_inside(lattice, surface);
  const NodeFlags near = nodes_near(lattice, surface, 0.51 * length(lattice.spacing));
  std::vector<TetCell> cells;
  lattice.for_each_cell([&](std::int32_t cube) {
    int touching = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const std::int32_t node = lattice.corner_of(cube, corner);
      touching += inside[node] + near[node];
    }
    if (touching == 0) return;
    const NodeIndex place = lattice.node(cube);
    const int mirror = (place.x + place.y + place.z) % 2;
    for (const auto& corners : tets_of_cube) {
      TetCell& cell = cells.emplace_back();
      for (int k = 0; k < 4; ++k) cell[k] = lattice.corner_of(cube, corners[k] ^ mirror);
      if (mirror == 1) std::swap(cell[0], cell[1]);
    }
  });
  return gather_tet_cage(std::move(cells), lattice.count(),
                         [&](std::int32_t node) { return lattice.position(lattice.node(node)); });
}

std::array<double, 4> tet_weights(const std::array<Vec3d, 4>& corners, const Vec3d& point) {
  const double whole = six_tet_volumes(corners);
  std::array<double, 4> weights{};
  for (int k = 0; k < 4; ++k) {
    std::array<Vec3d, 4> part = corners;
    part[k] = point;
    weights[k] = six_tet_volumes(part) / whole;
  }
  return weights;
}

double squared_distance_to_tet(const std::array<Vec3d, 4>& p, const Vec3d& point) {
  const std::array<double, 4> weights = tet_weights(p, point);
  if (std::ranges::min(weights) >= 0) return 0;
  double least = std::numeric_limits<double>::infinity();
  for (int k = 0; k < 4; ++k) {
    if (weights[k] >= 0) continue;
    least = min(least, distance_squared({p[(k + 1) % 4], p[(k + 2) % 4], p[(k + 3) % 4]}, point));
  }
  return least;
}

/// For each point, the cell that holds it, or else the nearest.
std::vector<std::int32_t> nearest_tet_cells(const TetCage& cage, std::span<const Vec3d> points) {
  if (points.empty()) return {};
  std::vector<BoxTree::Item> items;
  items.reserve(cage.cells.size());
  for (const TetCell& cell : cage.cells) {
    const auto [a, b, c, d] = cage.corners(cell);
    items.push_back({{to_float(min(min(a, b), min(c, d))), to_float(max(max(a, b), max(c, d)))},
                     static_cast<std::int32_t>(items.size())});
  }
  const BoxTree tree(std::move(items));
  std::vector<std::int32_t> found(points.size());
  parallel_for(points.size(), [&](std::size_t index) {
    std::pair<double, std::int32_t> best{std::numeric_limits<double>::infinity(), 0};
    const auto distance = [&](std::int32_t cell) {
      return squared_distance_to_tet(cage.corners(cage.cells[cell]), points[index]);
    };
    find_nearest_item(tree, points[index], distance, best);
    found[index] = best.second;
  });
  return found;
}

/// Points midway through the parts that are thinner than `thickness`, which a lattice could miss.
std::vector<Vec3d> thin_part_middles(const TriangleTree& surface, double thickness) {
  std::vector<std::vector<Vec3d>> found(surface.triangles().size());
  parallel_for(found.size(), [&](std::size_t index) {
    const Corners& triangle = surface.triangles()[index];
    const Vec3d area = vector_area(triangle);
    if (length_squared(area) == 0) return;
    const Vec3d inward = normalized(area) * -thickness;
    for (const Vec3d& point : spread_points(triangle, thickness / 3)) {
      const auto exit = surface.first_crossing(point + inward * 1e-4, point + inward);
      if (!exit) continue;
      // Near a blunt edge a ray leaves early too, but through a face that does not look back.
      const Vec3d far_side = normalized(vector_area(surface.triangles()[exit->triangle]));
      if (dot(far_side, inward) > 0.7 * thickness)
        found[index].push_back((point + exit->point) / 2);
    }
  });
  return concatenated(std::move(found));
}

/// Keeps every cell around a node that is inside, so that fitting squeezes cells and need not
/// stretch them; of the rest, those whose middle is inside.
TetCage tets_in_solid(const TetCage& cage, const TriangleTree& surface, double cell_size) {
  std::vector<std::uint8_t> is_inner(cage.nodes.size());
  parallel_for(is_inner.size(), [&](std::size_t node) {
    const Vec3d& place = cage.nodes[node];
    is_inner[node] =
        !surface.nearest(place, 0.01 * cell_size) && surface.winding_number(place) > 0.5;
  });
  std::vector<std::uint8_t> keep(cage.cells.size());
  parallel_for(keep.size(), [&](std::size_t index) {
    const TetCell& cell = cage.cells[index];
    const auto [a, b, c, d] = cage.corners(cell);
    keep[index] =
        std::ranges::any_of(cell, [&](std::int32_t node) { return is_inner[node] != 0; }) ||
        surface.winding_number((a + b + c + d) / 4) > 0.5;
  });
  const bool found_none = std::ranges::max(keep) == 0;
  std::vector<Vec3d> middles = thin_part_middles(surface, 0.7 * cell_size);
  if (found_none) middles.push_back(centroid_of(surface.triangles()[0]));
  for (const std::int32_t cell : nearest_tet_cells(cage, middles)) keep[cell] = 1;

  std::vector<TetCell> cells;
  for (std::size_t index = 0; index < keep.size(); ++index) {
    if (keep[index] != 0) cells.push_back(cage.cells[index]);
  }
  return gather_tet_cage(std::move(cells), cage.nodes.size(),
                         [&](std::int32_t node) { return cage.nodes[node]; });
}

TetMesh embed_in_tets(const Mesh& mesh, TetCage cage) {
  TetMesh tets{.cells = cage.cells};
  // The weights must hold for the nodes as they are stored.
  tets.vertices = narrowed(cage.nodes);
  cage.nodes = widened(tets.vertices);
  for (const TetCell& cell : cage.cells) {
    if (tet_quality(cage.corners(cell)) >= least_tet_quality) continue;
    throw InputError(
        {}, "the mesh is too far from the origin for float32 to hold tetrahedra this small",
        "add --center, or use a larger size");
  }
  const std::vector<Vec3d> points = widened(mesh.vertices);
  tets.embedding_cell = nearest_tet_cells(cage, points);
  for (std::size_t index = 0; index < points.size(); ++index) {
    const auto weights =
        tet_weights(cage.corners(cage.cells[tets.embedding_cell[index]]), points[index]);
    std::ranges::transform(weights, tets.embedding_weights.emplace_back().begin(),
                           [](double weight) { return static_cast<float>(weight); });
  }
  return tets;
}

}  // namespace

double tet_quality(const std::array<Vec3d, 4>& corners) {
  double sum = 0;
  for (int a = 0; a < 4; ++a) {
    for (int b = 0; b < a; ++b) sum += length_squared(corners[a] - corners[b]);
  }
  const double mean = sum / 6;
  return sqrt(2.0) * six_tet_volumes(corners) / (mean * sqrt(mean));
}

TetMesh tetrahedralize(const Mesh& mesh, double size) {
  const Lattice lattice = tet_lattice(mesh, size);
  const double cell_size = max_component(lattice.spacing);
  const TriangleTree surface(mesh);
  TetCage cage = candidate_tets(lattice, surface);
  snap_near_nodes(cage, surface, 0.3 * min_component(lattice.spacing));
  cage = tets_in_solid(cage, surface, cell_size);
  fit_outside_to_surface(cage, surface, cell_size);
  return embed_in_tets(mesh, std::move(cage));
}

}  // namespace kiln

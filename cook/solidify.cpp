#include "cook/solidify.h"

#include <utility>

#include "cook/adjacency.h"
#include "cook/lists.h"
#include "cook/remesh.h"
#include "cook/simplify.h"
#include "cook/solid_check.h"
#include "cook/surface_transfer.h"
#include "cook/triangle_tree.h"
#include "cook/triangulate.h"

namespace kiln {
namespace {

/// The rims of the holes, wound as the patches that close them. No rim visits a vertex twice.
/// As many open edges must arrive at each vertex as leave it.
std::vector<Loop> hole_rims(const Mesh& mesh, std::span<const std::int32_t> open_edges) {
  std::vector<std::vector<std::int32_t>> exits(mesh.vertices.size());
  for (const std::int32_t edge : open_edges) {
    exits[edge_end(mesh.triangles, edge)].push_back(edge_start(mesh.triangles, edge));
  }
  std::vector<Loop> rims;
  std::vector<std::int32_t> place_in_path(mesh.vertices.size(), -1);
  for (std::int32_t start = 0; start < std::ssize(exits); ++start) {
    Loop path;
    for (std::int32_t vertex = start; !path.empty() || !exits[vertex].empty();) {
      if (const std::int32_t place = place_in_path[vertex]; place >= 0) {
        for (const std::int32_t passed : rims.emplace_back(path.begin() + place, path.end())) {
          place_in_path[passed] = -1;
        }
        path.resize(place);
        continue;
      }
      place_in_path[vertex] = static_cast<std::int32_t>(path.size());
      path.push_back(vertex);
      vertex = exits[path.back()].back();
      exits[path.back()].pop_back();
    }
  }
  return rims;
}

enum class PatchStyle { between_rim_vertices, fan_from_middle };

Mesh with_patched_holes(Mesh mesh, std::span<const Loop> rims, PatchStyle style) {
  const std::vector<Vec3d> points = widened(mesh.vertices);
  for (const Loop& rim : rims) {
    if (style == PatchStyle::between_rim_vertices) {
      triangulate(points, std::span(&rim, 1), mesh.triangles);
      continue;
    }
    const auto middle = static_cast<std::int32_t>(mesh.vertices.size());
    Vec3d sum{};
    for (std::size_t k = 0; k < rim.size(); ++k) {
      sum += points[rim[k]];
      mesh.triangles.push_back({middle, rim[k], rim[(k + 1) % rim.size()]});
    }
    mesh.vertices.push_back(to_float(sum / static_cast<double>(rim.size())));
  }
  return mesh;
}

/// Gives the triangles that `patched` adds to `mesh` the look of those around them.
void extend_surface_to_patches(const Mesh& mesh, const Mesh& patched, Surface& surface) {
  const Mesh patches{
      patched.vertices,
      {patched.triangles.begin() + std::ssize(mesh.triangles), patched.triangles.end()}};
  const Surface added = transfer_surface(mesh, surface, patches);
  surface.uvs.insert(surface.uvs.end(), added.uvs.begin(), added.uvs.end());
  surface.material.insert(surface.material.end(), added.material.begin(), added.material.end());
  if (surface.normals.empty()) return;
  for (const Triangle& triangle : patches.triangles) {
    const Vec3d area = vector_area(corners_of(patches, triangle));
    const Vec3f normal = length_squared(area) > 0 ? to_float(normalized(area)) : Vec3f{0, 0, 1};
    surface.normals.push_back({normal, normal, normal});
  }
}

/// Returns how many holes there were, or 0, with nothing changed, if filling them gives no solid.
std::int32_t fill_holes_into_solid(Mesh& mesh, Surface& surface) {
  const EdgeFaults faults = find_edge_faults(mesh.triangles, edge_rings(mesh.triangles));
  if (faults.open.empty() || !faults.nonmanifold.empty() || !faults.miswound.empty()) return 0;
  const std::vector<Loop> rims = hole_rims(mesh, faults.open);
  for (const PatchStyle style : {PatchStyle::between_rim_vertices, PatchStyle::fan_from_middle}) {
    Mesh patched = with_patched_holes(mesh, rims, style);
    if (!bounds_one_solid(patched)) continue;
    extend_surface_to_patches(mesh, patched, surface);
    mesh = std::move(patched);
    return static_cast<std::int32_t>(rims.size());
  }
  return 0;
}

/// The vertices at which a material or the texture coordinates jump.
std::vector<bool> seam_vertices(const Mesh& mesh, const Surface& surface) {
  std::vector<bool> is_seam(mesh.vertices.size());
  std::vector<std::int32_t> first_corner(mesh.vertices.size(), -1);
  for (std::int32_t corner = 0; corner < 3 * std::ssize(mesh.triangles); ++corner) {
    const std::int32_t vertex = edge_start(mesh.triangles, corner);
    if (first_corner[vertex] < 0) first_corner[vertex] = corner;
    const std::int32_t first = first_corner[vertex];
    if (!surface.material.empty() && surface.material[corner / 3] != surface.material[first / 3]) {
      is_seam[vertex] = true;
    }
    if (surface.uvs.empty()) continue;
    const auto [u, v] = surface.uvs[corner / 3][corner % 3];
    const auto [first_u, first_v] = surface.uvs[first / 3][first % 3];
    if (abs(u - first_u) + abs(v - first_v) > 0.01f) is_seam[vertex] = true;
  }
  return is_seam;
}

/// Flat parts need few triangles, but a texture is sampled at vertices and so needs some.
void coarsen_remeshed(Remeshed& remeshed, const Surface& surface) {
  CoarseningLimits limits{.tolerance = 0.25 * remeshed.cell_size,
                          .fixed = seam_vertices(remeshed.mesh, surface)};
  if (!surface.uvs.empty()) limits.longest_edge = 6 * remeshed.cell_size;
  // Where coarsening makes the surface cross itself, try again with the vertices there kept.
  constexpr int max_attempts = 6;
  Mesh coarse;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    coarse = coarsen_mesh(remeshed.mesh, limits);
    const TriangleTree faults(Mesh{coarse.vertices, crossing_triangles(coarse)});
    if (faults.triangles().empty()) break;
    for (std::size_t vertex = 0; vertex < limits.fixed.size(); ++vertex) {
      if (faults.nearest(to_double(remeshed.mesh.vertices[vertex]), remeshed.cell_size))
        limits.fixed[vertex] = true;
    }
  }
  remeshed.mesh = std::move(coarse);
}

}  // namespace

SolidifyReport solidify(Mesh& mesh, Surface& surface) {
  if (bounds_one_solid(mesh)) return {};
  if (const std::int32_t holes = fill_holes_into_solid(mesh, surface); holes > 0) {
    return {.method = SolidifyReport::Method::filled, .holes = holes};
  }
  Remeshed remeshed = remesh_by_winding(mesh);
  coarsen_remeshed(remeshed, transfer_surface(mesh, surface, remeshed.mesh));
  auto normals = transfer_normals(mesh, surface, remeshed.mesh);
  surface = transfer_surface(mesh, surface, remeshed.mesh);
  surface.normals = std::move(normals);
  mesh = std::move(remeshed.mesh);
  return {.method = SolidifyReport::Method::remeshed,
          .cell_size = remeshed.cell_size,
          .sheet_thickness = remeshed.sheet_thickness};
}

}  // namespace kiln

#include "cook/cook.h"

#include <fmt/core.h>

#include "cook/clean.h"
#include "cook/clean_pieces.h"
#include "cook/convex_hull.h"
#include "cook/decompose.h"
#include "cook/placement.h"
#include "cook/simplify.h"
#include "cook/solidify.h"
#include "cook/surface_transfer.h"
#include "cook/tetrahedra.h"
#include "cook/triangle_tree.h"
#include "cook/weld.h"
#include "cook/winding.h"
#include "core/error.h"
#include "core/wording.h"

namespace kiln {
namespace {

void warn_of_a_coarse_weld(const Mesh& mesh, std::int64_t collapsed, double weld,
                           CookReport& report) {
  constexpr std::int64_t tolerated_share = 10;  // One triangle in so many.
  if (collapsed < 4 || collapsed * tolerated_share <= report.input_triangles) return;
  report.warnings.push_back(fmt::format(
      "{} of the {} triangles have an edge within the weld distance of {:g} m, in a model {:g} m "
      "across; use a smaller --weld, or check --unit and --scale",
      collapsed, report.input_triangles, weld, max_component(bounds_of(mesh).size())));
}

void warn_of_turned_triangles(const Winding& winding, CookReport& report) {
  if (winding.inside_out > 0) {
    report.warnings.push_back(fmt::format(
        "{} inside out; {} turned",
        winding.inside_out == 1 ? "a shell was" : fmt::format("{} shells were", winding.inside_out),
        counted(winding.turned, "triangle")));
  } else if (winding.turned > 0) {
    report.warnings.push_back(fmt::format("the winding was mixed; {} turned to match the rest",
                                          counted(winding.turned, "triangle")));
  }
}

/// Cleans and orients the asset's mesh, and returns its edge rings.
EdgeRings repair_mesh(Asset& asset, double weld, CookReport& report, bool in_pieces = false) {
  Cleaning cleaning = (in_pieces ? clean_pieces : clean_mesh)(asset.mesh, asset.surface, weld);
  if (asset.mesh.triangles.empty()) {
    throw InputError({}, "every triangle is degenerate: none has an area in float32",
                     "check the file; for a tiny or distant model, use --unit, --fit or --center");
  }
  warn_of_a_coarse_weld(asset.mesh, cleaning.collapsed_by_weld, weld, report);
  const Winding winding = orient_mesh(asset.mesh, asset.surface, cleaning.rings);
  warn_of_turned_triangles(winding, report);
  report.repairs = cleaning.repairs;
  report.repairs.turned = winding.turned;
  report.cavities = winding.cavities;
  report.shells_overlap = winding.shells_overlap;
  return std::move(cleaning.rings);
}

/// A mesh that was made here is held to the same rules, but its faults are not the user's.
EdgeRings repair_new_mesh(Asset& asset, double weld, CookReport& report) {
  merge_identical_vertices(asset.mesh);
  CookReport again;
  EdgeRings rings = repair_mesh(asset, weld, again);
  report.cavities = again.cavities;
  report.shells_overlap = again.shells_overlap;
  return rings;
}

/// Returns whether the mesh changed.
bool solidify_asset(Asset& asset, CookReport& report) {
  const SolidifyReport done = solidify(asset.mesh, asset.surface);
  if (done.method == SolidifyReport::Method::unchanged) return false;
  report.repairs.solidified = true;
  if (done.method == SolidifyReport::Method::remeshed) {
    report.warnings.push_back(fmt::format(
        "filling holes gave no solid, so the mesh was rebuilt; detail under {:.3g} m is lost",
        done.cell_size));
  }
  if (done.sheet_thickness > 0) {
    report.warnings.push_back(
        fmt::format("parts that enclose nothing were made {:.3g} m thick", done.sheet_thickness));
  }
  return true;
}

void warn_of_a_lost_shape(const Mesh& mesh, const Mesh& simple, CookReport& report) {
  constexpr double tolerated_share = 0.05;  // Of the longest side.
  constexpr std::size_t samples = 10'000;
  const TriangleTree tree(simple);
  double farthest = 0;
  for (std::size_t v = 0; v < mesh.vertices.size(); v += 1 + mesh.vertices.size() / samples) {
    const Vec3d point = to_double(mesh.vertices[v]);
    if (const auto near = tree.nearest(point))
      farthest = max(farthest, length(near->point - point));
  }
  const double size = max_component(bounds_of(mesh).size());
  if (farthest <= tolerated_share * size) return;
  report.warnings.push_back(fmt::format(
      "--simplify moved the surface by {:.3g} m, in a model {:.3g} m across; keep more triangles",
      farthest, size));
}

/// Returns whether the mesh changed.
bool simplify_asset(Asset& asset, int max_triangles, CookReport& report) {
  if (std::ssize(asset.mesh.triangles) <= max_triangles) return false;
  Mesh simple = simplify_mesh(asset.mesh, max_triangles);
  warn_of_a_lost_shape(asset.mesh, simple, report);
  asset.surface = transfer_surface(asset.mesh, asset.surface, simple);
  asset.mesh = std::move(simple);
  if (std::ssize(asset.mesh.triangles) > max_triangles) {
    report.warnings.push_back(
        fmt::format("--simplify stopped at {} triangles, since fewer would close a hole or lose a "
                    "part; for a coarser shape, use --hulls",
                    asset.mesh.triangles.size()));
  }
  return true;
}

EdgeReport locate_edges(const Mesh& mesh, const std::vector<std::int32_t>& edges) {
  constexpr std::size_t max_listed = 100;
  EdgeReport located{.count = std::ssize(edges)};
  for (const std::int32_t edge : std::span(edges).first(min(edges.size(), max_listed))) {
    located.ends.push_back({mesh.vertices[edge_start(mesh.triangles, edge)],
                            mesh.vertices[edge_end(mesh.triangles, edge)]});
  }
  return located;
}

void warn_of_edges(const EdgeReport& edges, std::string_view kind, std::string_view consequence,
                   CookReport& report) {
  if (edges.count == 0) return;
  const Vec3f at = (edges.ends[0][0] + edges.ends[0][1]) * 0.5F;
  report.warnings.push_back(fmt::format("{}, the first at ({:g}, {:g}, {:g}); {}",
                                        counted(edges.count, kind), at.x, at.y, at.z, consequence));
}

void measure_mesh(const Mesh& mesh, const EdgeRings& rings, CookReport& report) {
  const EdgeFaults faults = find_edge_faults(mesh.triangles, rings);
  report.closed = faults.none();
  report.has_volume = faults.balanced;
  report.components = components_by_vertex(mesh.triangles).count;
  report.open_edges = locate_edges(mesh, faults.open);
  report.nonmanifold_edges = locate_edges(mesh, faults.nonmanifold);
  report.mass = mass_properties(mesh);
  report.bounds = bounds_of(mesh);

  warn_of_edges(report.open_edges, "open edge",
                "the mesh is not closed and has no exact mass: for a solid, add --solidify",
                report);
  warn_of_edges(report.nonmanifold_edges, "non-manifold edge",
                "more than two triangles meet there: for one solid, add --solidify", report);
  warn_of_edges(locate_edges(mesh, faults.miswound), "twisted edge",
                "the surface is one-sided, so no winding fits it: for a solid, add --solidify",
                report);
  if (report.shells_overlap) {
    report.warnings.emplace_back(
        "closed shells intersect, and the volume counts their overlap twice; to join them, add "
        "--solidify");
  }
}

void build_hulls(Asset& asset, const CookOptions& options, CookReport& report) {
  if (options.hulls == 0) return;
  const std::vector<ConvexHull> hulls =
      options.hulls == 1 ? std::vector{convex_hull(asset.mesh.vertices, options.hull_vertices)}
                         : decompose(asset.mesh, options.hulls, options.hull_vertices);
  for (const ConvexHull& hull : hulls) {
    asset.hulls.push_back(to_hull(hull));
    report.hull_volume += hull_volume(hull);
  }
  if (hulls.size() == 1 && hulls[0].thickened) {
    report.warnings.emplace_back(
        "the mesh is flat, so it has no mass and its hull is only a thin slab; use it as a static "
        "body");
  }
}

void build_tets(Asset& asset, double size, const CookReport& report) {
  if (!report.has_volume) {
    throw InputError({},
                     fmt::format("tetrahedra need a closed mesh, and this one has {} and {}",
                                 counted(report.open_edges.count, "open edge"),
                                 counted(report.nonmanifold_edges.count, "non-manifold edge")),
                     "add --solidify");
  }
  asset.tets = tetrahedralize(asset.mesh, size);
}

}  // namespace

Cooked cook(Soup soup, const CookOptions& options) {
  check_cook_options(options);
  Cooked cooked;
  auto& [asset, report] = cooked;
  report.input_vertices = soup.listed_vertices.value_or(std::ssize(soup.mesh.vertices));
  report.input_triangles = std::ssize(soup.mesh.triangles);
  report.warnings = std::move(soup.warnings);
  asset.mesh = place_soup(soup, options, report);
  asset.surface = std::move(soup.surface);

  EdgeRings rings = repair_mesh(asset, options.weld, report, options.pieces);
  // No weld after remeshing: it could pinch walls that pass close by each other.
  if (options.solidify && solidify_asset(asset, report)) rings = repair_new_mesh(asset, 0, report);
  if (options.simplify > 0 && simplify_asset(asset, options.simplify, report))
    rings = repair_new_mesh(asset, options.weld, report);
  asset.adjacency = adjacency_from_rings(rings);
  measure_mesh(asset.mesh, rings, report);
  if (options.tets) build_tets(asset, *options.tets, report);
  build_hulls(asset, options, report);
  return cooked;
}

}  // namespace kiln

#include "io/render/asset_film.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cook/convex_hull.h"
#include "cook/mass.h"
#include "cook/tet_boundary.h"
#include "core/error.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

constexpr Color clay_color{0.62f, 0.36f, 0.2f};

PlacedFigure placed_at(Figure figure, const Vec3d& offset) {
  return {std::make_shared<Figure>(std::move(figure)), {offset, Quatd::identity()}};
}

/// A stage, and the name of each figure.
struct AssetStage : Stage {
  void add(const std::string& name, Figure figure, const Color& color, const Vec3d& offset = {}) {
    PlacedFigure& placed = figures.emplace_back(placed_at(std::move(figure), offset));
    placed.color = color;
    placed.segment = add_segment(name);
  }

  std::int32_t add_segment(const std::string& name) {
    legend.push_back({.id = static_cast<std::int32_t>(legend.size() + 1), .name = name});
    return legend.back().id;
  }

  std::vector<LegendEntry> legend;
};

Figure hull_figure(const Hull& hull) {
  Meshd solid = hull_mesh(convex_hull(hull));
  Mesh mesh{.triangles = std::move(solid.triangles)};
  for (const Vec3d& vertex : solid.vertices) mesh.vertices.push_back(to_float(vertex));
  return {std::move(mesh), Lines::between_faces};
}

/// Each level of a hierarchy spreads less than the one above, so that families stay together.
Vec3d exploded_offset(const Asset& asset, std::size_t index, double explode) {
  Vec3d offset{};
  for (const Chunk* chunk = &asset.chunks[index]; chunk->parent >= 0;) {
    const Chunk* parent = &asset.chunks[chunk->parent];
    offset += (chunk->centroid - parent->centroid) * (explode / max(chunk->depth, 1));
    chunk = parent;
  }
  return offset;
}

std::string stage_mesh(AssetStage& stage, const Asset& asset) {
  Figure figure(asset.mesh, Lines::none);
  figure.paint(asset.surface);
  stage.add("mesh", std::move(figure), clay_color);
  stage.figures.back().marks_faults = true;
  return fmt::format("triangles: {}", asset.mesh.triangles.size());
}

void require_chunks(const Asset& asset) {
  if (asset.chunks.empty())
    throw InputError({}, "the asset has no chunks", "run kiln fracture on it");
}

std::string stage_chunks(AssetStage& stage, const Asset& asset, double explode) {
  require_chunks(asset);
  for (const std::int32_t leaf : leaf_chunk_numbers(asset)) {
    const Chunk& chunk = asset.chunks[leaf];
    stage.add(fmt::format("chunk/{}", leaf), Figure(chunk.mesh, Lines::creases, chunk.interior),
              distinct_color(leaf), exploded_offset(asset, leaf, explode));
  }
  return fmt::format("chunks: {}   bonds: {}", stage.figures.size(), asset.bonds.size());
}

/// A fractured asset collides with its chunks' hulls, so those are the ones to show.
std::string stage_hulls(AssetStage& stage, const Asset& asset, double explode) {
  for (const std::int32_t leaf : leaf_chunk_numbers(asset)) {
    for (const Hull& hull : asset.chunks[leaf].hulls) {
      stage.add(fmt::format("hull/{}", stage.figures.size()), hull_figure(hull),
                distinct_color(leaf), exploded_offset(asset, leaf, explode));
    }
  }
  if (asset.chunks.empty()) {
    const Vec3f middle = bounds_of(asset.mesh).center();
    for (const Hull& hull : asset.hulls) {
      Figure figure = hull_figure(hull);
      const Vec3d offset = to_double(bounds_of(figure.mesh).center() - middle) * explode;
      stage.add(fmt::format("hull/{}", stage.figures.size()), std::move(figure),
                distinct_color(stage.figures.size()), offset);
    }
  }
  if (stage.figures.empty())
    throw InputError({}, "the asset has no hulls", "cook it with --hulls N");
  return fmt::format("hulls: {}", stage.figures.size());
}

/// Draws the outside of the cells, with the corner that faces the viewer cut away.
std::string stage_tets(AssetStage& stage, const TetMesh& tets, const Vec3d& view) {
  if (tets.cells.empty()) {
    throw InputError({}, "the asset has no tetrahedra", "cook it with --tets SIZE");
  }
  Mesh shell{.vertices = tets.vertices};
  const Vec3f middle = bounds_of(shell).center();
  std::vector<TetCell> drawn;
  for (const TetCell& cell : tets.cells) {
    Vec3f center{};
    for (const std::int32_t corner : cell) center += tets.vertices[corner] / 4;
    if (min_component(scaled(to_double(center - middle), view)) < 0) drawn.push_back(cell);
  }
  std::set<Triangle> outside;
  for (const BoundaryFace& face : boundary_faces(tets.cells)) outside.insert(face.corners);
  std::vector<std::uint8_t> cut;
  for (const BoundaryFace& face : boundary_faces(drawn)) {
    shell.triangles.push_back(face.corners);
    cut.push_back(outside.contains(face.corners) ? 0 : 1);
  }
  stage.add("tets", Figure(std::move(shell), Lines::all, cut), distinct_color(1));
  return fmt::format("tetrahedra: {}", tets.cells.size());
}

std::string stage_part(AssetStage& stage, const Asset& asset, AssetPart part, double explode,
                       const PictureOptions& picture) {
  if (part == AssetPart::mesh) return stage_mesh(stage, asset);
  if (part == AssetPart::hulls) return stage_hulls(stage, asset, explode);
  if (part == AssetPart::chunks) return stage_chunks(stage, asset, explode);
  const Vec3d middle = to_double(bounds_of(asset.mesh).center());
  return stage_tets(stage, asset.tets, picture.eye ? *picture.eye - middle : picture.view);
}

void overlay_asset_hulls(Stage& stage, const Asset& asset, double explode) {
  AssetStage hulls;
  stage_hulls(hulls, asset, explode);
  for (const PlacedFigure& hull : hulls.figures)
    add_hull_strokes(hull_edges(hull), Posed::identity(), stage.strokes);
}

void overlay_asset_bonds(Stage& stage, const Asset& asset, double explode) {
  require_chunks(asset);
  for (const Bond& bond : asset.bonds) {
    const auto& [a, b] = bond.chunks;
    const Vec3d face =
        bond.centroid +
        (exploded_offset(asset, a, explode) + exploded_offset(asset, b, explode)) / 2;
    for (const std::int32_t chunk : bond.chunks) {
      add_bond_strokes(asset.chunks[chunk].centroid + exploded_offset(asset, chunk, explode), face,
                       std::nullopt, stage.strokes);
    }
  }
}

}  // namespace

Film asset_film(const Asset& asset, const AssetFilmOptions& options,
                const PictureOptions& picture) {
  const AssetPart part =
      options.part.value_or(asset.chunks.empty() ? AssetPart::mesh : AssetPart::chunks);
  const bool can_explode = part == AssetPart::chunks || part == AssetPart::hulls;
  const double explode = can_explode ? options.explode.value_or(asset.chunks.empty() ? 0 : 0.6) : 0;
  AssetStage stage;
  const std::string count = stage_part(stage, asset, part, explode, picture);
  if (options.overlays.hulls) overlay_asset_hulls(stage, asset, explode);
  if (options.overlays.bonds) overlay_asset_bonds(stage, asset, explode);

  std::vector<Vec3d> points;
  for (const PlacedFigure& placed : stage.figures) {
    for (const Vec3f& vertex : placed.figure->mesh.vertices) {
      points.push_back(transform(placed.pose, to_double(vertex)));
    }
  }
  if (!points.empty()) {
    stage.grounds.push_back({.point = {0, 0, std::ranges::min(points, {}, &Vec3d::z).z},
                             .segment = stage.add_segment("ground")});
  }
  const Vec3f size = bounds_of(asset.mesh).size();
  return {.camera = frame_points(points, picture),
          .shots = {{.label = fmt::format("{}   {:.4g} x {:.4g} x {:.4g} m", count, size.x, size.y,
                                          size.z)}},
          .legend = stage.legend,
          .stage_of = [still = Stage(stage)](const Shot&) { return still; }};
}

}  // namespace kiln

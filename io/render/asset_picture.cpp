#include "io/render/asset_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cook/convex_hull.h"
#include "cook/mass.h"
#include "core/error.h"
#include "io/render/draw.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

constexpr Color clay_color{0.62f, 0.36f, 0.2f};

void add_figure(Stage& stage, Figure figure, const Color& color, const Vec3d& offset = {}) {
  stage.figures.push_back({.figure = std::make_shared<Figure>(std::move(figure)),
                           .pose = {offset, Quatd::identity()},
                           .color = color});
}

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

std::string stage_mesh(Stage& stage, const Asset& asset) {
  Figure figure(asset.mesh, Lines::none);
  figure.paint(asset.surface);
  add_figure(stage, std::move(figure), clay_color);
  stage.figures.back().marks_faults = true;
  return fmt::format("triangles: {}", asset.mesh.triangles.size());
}

std::string stage_chunks(Stage& stage, const Asset& asset, double explode) {
  if (asset.chunks.empty())
    throw InputError({}, "the asset has no chunks", "run kiln fracture on it");
  for (const std::int32_t leaf : leaf_chunk_numbers(asset)) {
    const Chunk& chunk = asset.chunks[leaf];
    add_figure(stage, Figure(chunk.mesh, Lines::creases, chunk.interior), distinct_color(leaf),
               exploded_offset(asset, leaf, explode));
  }
  return fmt::format("chunks: {}   bonds: {}", stage.figures.size(), asset.bonds.size());
}

/// A fractured asset collides with its chunks' hulls, so those are the ones to show.
std::string stage_hulls(Stage& stage, const Asset& asset, double explode) {
  for (const std::int32_t leaf : leaf_chunk_numbers(asset)) {
    for (const Hull& hull : asset.chunks[leaf].hulls) {
      add_figure(stage, hull_figure(hull), distinct_color(leaf),
                 exploded_offset(asset, leaf, explode));
    }
  }
  if (asset.chunks.empty()) {
    const Vec3f middle = bounds_of(asset.mesh).center();
    for (const Hull& hull : asset.hulls) {
      Figure figure = hull_figure(hull);
      const Vec3d offset = to_double(bounds_of(figure.mesh).center() - middle) * explode;
      add_figure(stage, std::move(figure), distinct_color(stage.figures.size()), offset);
    }
  }
  if (stage.figures.empty())
    throw InputError({}, "the asset has no hulls", "cook it with --hulls N");
  return fmt::format("hulls: {}", stage.figures.size());
}

/// Draws the outside of the cells, with the corner that faces the viewer cut away.
std::string stage_tets(Stage& stage, const TetMesh& tets, const Vec3d& view) {
  if (tets.cells.empty()) {
    throw InputError({}, "the asset has no tetrahedra", "cook it with --tets SIZE");
  }
  Mesh shell{.vertices = tets.vertices};
  const Vec3f middle = bounds_of(shell).center();
  struct SharedFace {
    Triangle outward{};
    int cells = 0;
    int drawn_cells = 0;
  };
  std::map<Triangle, SharedFace> faces;
  for (const auto& [a, b, c, d] : tets.cells) {
    const Vec3f center =
        (tets.vertices[a] + tets.vertices[b] + tets.vertices[c] + tets.vertices[d]) / 4;
    const Vec3d ahead = scaled(to_double(center - middle), view);
    const bool is_drawn = min_component(ahead) < 0;
    for (const Triangle& outward : {Triangle{a, c, b}, {a, b, d}, {a, d, c}, {b, c, d}}) {
      Triangle key = outward;
      std::ranges::sort(key);
      SharedFace& face = faces[key];
      ++face.cells;
      face.drawn_cells += is_drawn ? 1 : 0;
      if (is_drawn) face.outward = outward;
    }
  }
  std::vector<std::uint8_t> cut;
  for (const auto& [key, face] : faces) {
    if (face.drawn_cells != 1) continue;
    shell.triangles.push_back(face.outward);
    cut.push_back(face.cells > 1 ? 1 : 0);
  }
  add_figure(stage, Figure(std::move(shell), Lines::all, cut), distinct_color(1));
  return fmt::format("tetrahedra: {}", tets.cells.size());
}

}  // namespace

Image draw_asset(const Asset& asset, AssetPart part, double explode,
                 const PictureOptions& options) {
  Stage stage;
  std::string label;
  switch (part) {
    case AssetPart::mesh:
      label = stage_mesh(stage, asset);
      break;
    case AssetPart::hulls:
      label = stage_hulls(stage, asset, explode);
      break;
    case AssetPart::chunks:
      label = stage_chunks(stage, asset, explode);
      break;
    case AssetPart::tets:
      label = stage_tets(stage, asset.tets, options.view);
      break;
  }
  std::vector<Vec3d> points;
  for (const PlacedFigure& placed : stage.figures) {
    for (const Vec3f& vertex : placed.figure->mesh.vertices) {
      points.push_back(transform(placed.pose, to_double(vertex)));
    }
  }
  if (!points.empty()) stage.grounds.push_back({{0, 0, std::ranges::min(points, {}, &Vec3d::z).z}});

  Image image = draw_stage(stage, frame_points(points, options));
  const Vec3f size = bounds_of(asset.mesh).size();
  draw_label(image, fmt::format("{}   {:.4g} x {:.4g} x {:.4g} m", label, size.x, size.y, size.z));
  return image;
}

}  // namespace kiln

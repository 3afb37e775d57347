#include "render/asset_sequence.h"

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

RenderInstance instance_at(RenderMesh mesh, const Vec3d& offset) {
  return {std::make_shared<RenderMesh>(std::move(mesh)), {offset, Quatd::identity()}};
}

/// A render scene, and the name of each instance.
struct AssetScene : RenderScene {
  void add(const std::string& name, RenderMesh mesh, const Color& color, const Vec3d& offset = {}) {
    RenderInstance& instance = instances.emplace_back(instance_at(std::move(mesh), offset));
    instance.color = color;
    instance.segment = add_segment(name);
  }

  std::int32_t add_segment(const std::string& name) {
    legend.push_back({.id = static_cast<std::int32_t>(legend.size() + 1), .name = name});
    return legend.back().id;
  }

  std::vector<LegendEntry> legend;
};

RenderMesh hull_mesh(const Hull& hull) {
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

std::string add_asset_mesh(AssetScene& scene, const Asset& asset) {
  RenderMesh mesh(asset.mesh, Lines::none);
  mesh.set_materials(asset.surface);
  scene.add("mesh", std::move(mesh), clay_color);
  scene.instances.back().marks_defects = true;
  return fmt::format("triangles: {}", asset.mesh.triangles.size());
}

void require_chunks(const Asset& asset) {
  if (asset.chunks.empty())
    throw InputError({}, "the asset has no chunks", "run kiln fracture on it");
}

std::string add_asset_chunks(AssetScene& scene, const Asset& asset, double explode) {
  require_chunks(asset);
  for (const std::int32_t leaf : leaf_chunk_numbers(asset)) {
    const Chunk& chunk = asset.chunks[leaf];
    scene.add(fmt::format("chunk/{}", leaf), RenderMesh(chunk.mesh, Lines::creases, chunk.interior),
              distinct_color(leaf), exploded_offset(asset, leaf, explode));
  }
  return fmt::format("chunks: {}   bonds: {}", scene.instances.size(), asset.bonds.size());
}

/// A fractured asset collides with its chunks' hulls, so those are the ones to show.
std::string add_asset_hulls(AssetScene& scene, const Asset& asset, double explode) {
  for (const std::int32_t leaf : leaf_chunk_numbers(asset)) {
    for (const Hull& hull : asset.chunks[leaf].hulls) {
      scene.add(fmt::format("hull/{}", scene.instances.size()), hull_mesh(hull),
                distinct_color(leaf), exploded_offset(asset, leaf, explode));
    }
  }
  if (asset.chunks.empty()) {
    const Vec3f middle = bounds_of(asset.mesh).center();
    for (const Hull& hull : asset.hulls) {
      RenderMesh mesh = hull_mesh(hull);
      const Vec3d offset = to_double(bounds_of(mesh.geometry).center() - middle) * explode;
      scene.add(fmt::format("hull/{}", scene.instances.size()), std::move(mesh),
                distinct_color(scene.instances.size()), offset);
    }
  }
  if (scene.instances.empty())
    throw InputError({}, "the asset has no hulls", "cook it with --hulls N");
  return fmt::format("hulls: {}", scene.instances.size());
}

/// Draws the outside of the cells, with the corner that faces the viewer cut away.
std::string add_asset_tets(AssetScene& scene, const TetMesh& tets, const Vec3d& view) {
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
  scene.add("tets", RenderMesh(std::move(shell), Lines::all, cut), distinct_color(1));
  return fmt::format("tetrahedra: {}", tets.cells.size());
}

std::string add_asset_part(AssetScene& scene, const Asset& asset, AssetPart part, double explode,
                           const PictureOptions& picture) {
  if (part == AssetPart::mesh) return add_asset_mesh(scene, asset);
  if (part == AssetPart::hulls) return add_asset_hulls(scene, asset, explode);
  if (part == AssetPart::chunks) return add_asset_chunks(scene, asset, explode);
  const Vec3d middle = to_double(bounds_of(asset.mesh).center());
  return add_asset_tets(scene, asset.tets, picture.eye ? *picture.eye - middle : picture.view);
}

void overlay_asset_hulls(RenderScene& scene, const Asset& asset, double explode) {
  AssetScene hulls;
  add_asset_hulls(hulls, asset, explode);
  for (const RenderInstance& hull : hulls.instances)
    add_hull_strokes(hull_edges(hull), Posed::identity(), scene.strokes);
}

void overlay_asset_bonds(RenderScene& scene, const Asset& asset, double explode) {
  require_chunks(asset);
  for (const Bond& bond : asset.bonds) {
    const auto& [a, b] = bond.chunks;
    const Vec3d face =
        bond.centroid +
        (exploded_offset(asset, a, explode) + exploded_offset(asset, b, explode)) / 2;
    for (const std::int32_t chunk : bond.chunks) {
      add_bond_strokes(asset.chunks[chunk].centroid + exploded_offset(asset, chunk, explode), face,
                       std::nullopt, scene.strokes);
    }
  }
}

}  // namespace

Sequence asset_sequence(const Asset& asset, const AssetSequenceOptions& options,
                        const PictureOptions& picture) {
  const AssetPart part =
      options.part.value_or(asset.chunks.empty() ? AssetPart::mesh : AssetPart::chunks);
  const bool can_explode = part == AssetPart::chunks || part == AssetPart::hulls;
  const double explode = can_explode ? options.explode.value_or(asset.chunks.empty() ? 0 : 0.6) : 0;
  AssetScene scene;
  const std::string count = add_asset_part(scene, asset, part, explode, picture);
  if (options.overlays.hulls) overlay_asset_hulls(scene, asset, explode);
  if (options.overlays.bonds) overlay_asset_bonds(scene, asset, explode);

  std::vector<Vec3d> points;
  for (const RenderInstance& instance : scene.instances) {
    for (const Vec3f& vertex : instance.mesh->geometry.vertices) {
      points.push_back(transform(instance.pose, to_double(vertex)));
    }
  }
  if (!points.empty()) {
    scene.grounds.push_back({.point = {0, 0, std::ranges::min(points, {}, &Vec3d::z).z},
                             .segment = scene.add_segment("ground")});
  }
  const Vec3f size = bounds_of(asset.mesh).size();
  return {.camera = frame_points(points, picture),
          .frames = {{.label = fmt::format("{}   {:.4g} x {:.4g} x {:.4g} m", count, size.x, size.y,
                                           size.z)}},
          .legend = scene.legend,
          .scene_of = [still = RenderScene(scene)](const SequenceFrame&) { return still; }};
}

}  // namespace kiln

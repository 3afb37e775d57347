#include "io/render/body_figures.h"

#include <map>
#include <tuple>
#include <utility>

#include "cook/mesh_edit.h"
#include "simulate/collide/shape_mesh.h"
#include "simulate/rigid/body_keys.h"
#include "simulate/rigid/build.h"

namespace kiln {
namespace {

constexpr Color static_body_color{0.42f, 0.44f, 0.47f};
constexpr Color tyre_color{0.04f, 0.04f, 0.045f};

/// Makes each figure once, however many bodies share it.
class FigureCache {
 public:
  std::shared_ptr<const Figure> of_shape(const GeometryView& geometry, const Shape& shape) {
    const auto [x, y, z] = shape.size;
    auto& figure = shapes_[{shape.type, shape.geometry, x, y, z, shape.margin}];
    if (!figure) {
      const Lines lines = shape.type == ShapeType::mesh ? Lines::none : Lines::creases;
      const auto made = std::make_shared<Figure>(shape_mesh(geometry, shape), lines);
      if (shape.type == ShapeType::sphere) made->balls = {{.radius = shape.margin}};
      figure = made;
    }
    return figure;
  }

  /// The whole asset if `chunk` is -1.
  std::shared_ptr<const Figure> of_asset(const Asset& asset, std::int32_t chunk,
                                         const Vec3f& scale) {
    auto& figure = assets_[{&asset, chunk, scale.x, scale.y, scale.z}];
    if (figure) return figure;
    Mesh mesh = chunk < 0 ? asset.mesh : asset.chunks[chunk].mesh;
    Surface surface = chunk < 0 ? asset.surface : Surface{};
    for (Vec3f& vertex : mesh.vertices) vertex = scaled(vertex, scale);
    if (is_mirrored({.size = scale})) {
      for (std::int32_t index = 0; index < std::ssize(mesh.triangles); ++index)
        turn_triangle(mesh, surface, index);
    }
    if (chunk >= 0) {
      return figure = std::make_shared<Figure>(std::move(mesh), Lines::none,
                                               asset.chunks[chunk].interior);
    }
    const auto whole = std::make_shared<Figure>(std::move(mesh), Lines::none);
    whole->paint(surface);
    return figure = whole;
  }

 private:
  std::map<std::tuple<ShapeType, std::int32_t, float, float, float, float>,
           std::shared_ptr<const Figure>>
      shapes_;
  std::map<std::tuple<const Asset*, std::int32_t, float, float, float>,
           std::shared_ptr<const Figure>>
      assets_;
};

Stage collider_parts(const EpisodeDraft& draft, const Range& colliders, FigureCache& cache) {
  Stage parts;
  for (std::int32_t index = colliders.first; index < colliders.end(); ++index) {
    const ColliderParams& collider = draft.episode.params.colliders[index];
    const Posed pose{to_double(collider.pose.position), to_double(collider.pose.orientation)};
    if (collider.shape.type == ShapeType::plane) {
      parts.grounds.push_back({pose.position, rotate(pose.orientation, Vec3d{0, 0, 1})});
    } else {
      parts.figures.push_back({cache.of_shape(draft.model.geometry.view(), collider.shape), pose});
    }
  }
  return parts;
}

/// An asset is drawn by its mesh, and not by the hulls that it collides with.
Stage asset_parts(const EpisodeDraft& draft, const BodyPlan& plan, std::int32_t column,
                  FigureCache& cache) {
  const std::int32_t index = drawn_asset(draft, plan);
  const bool is_dynamic = draft.episode.params.bodies[column].type == BodyType::dynamic;
  const std::int32_t chunk =
      is_dynamic ? draft.plan.assets[index].pieces[column - plan.columns.first].chunk : -1;
  const Vec3f scale = to_float(draft.drawn(plan)[keys_of<BodyKeys>().scale]);
  return {.figures = {{.figure = cache.of_asset(stored_asset(draft.scene, index), chunk, scale)}}};
}

ChunkRecords chunk_records(const EpisodeDraft& draft, const BodyPlan& plan, std::int32_t column) {
  const Params& params = draft.episode.params;
  const DestructibleParams& body = params.destructibles[plan.destructible];
  const ChunkParams* chunks = &params.chunks[body.chunks.first];
  const auto& pieces = draft.plan.assets[drawn_asset(draft, plan)].pieces;
  ChunkRecords records{
      .group = "destructibles/" + draft.model.destructibles[plan.destructible].name,
      .strength = body.strength};
  for (std::int32_t chunk = max(pieces[column - plan.columns.first].chunk, 0); chunk != no_chunk;
       chunk = chunks[chunk].parent) {
    records.lineage.push_back(chunk);
  }
  const std::int32_t support = records.lineage.back();
  records.centroid = chunks[support].centroid;
  for (std::int32_t index = chunks[support].first_bond; index != no_bond;) {
    const BondParams& bond = params.bonds[body.bonds.first + index];
    records.bonds.push_back({index, bond.centroid});
    index = bond.chunk_a == support ? bond.next_of_a : bond.next_of_b;
  }
  return records;
}

BodyLook character_look(const EpisodeDraft& draft, std::int32_t column, const Color& color,
                        FigureCache& cache) {
  const BodyParams& body = draft.episode.params.bodies[column];
  BodyLook look{.name = draft.model.body_names[column],
                .number = column,
                .start = {body.position, to_double(body.orientation)},
                .parts = collider_parts(draft, body.colliders, cache)};
  look.parts.figures.front().color = color;
  return look;
}

/// A tyre, and a bar across its sides that shows how it has turned.
BodyLook wheel_look(const EpisodeDraft& draft, std::size_t index, FigureCache& cache) {
  const WheelParams& wheel = draft.episode.params.wheels[index];
  const Posed axle{{}, normalized(Quatd{1, 0, 0, 1})};
  const auto part = [&](ShapeType type, const Vec3f& size, const Color& color) {
    PlacedFigure placed{cache.of_shape(draft.model.geometry.view(), {type, -1, size}), axle};
    placed.color = color;
    return placed;
  };
  const float r = wheel.radius;
  return {.name = draft.model.wheel_names[index],
          .number = static_cast<std::int32_t>(draft.model.body_names.size() + index),
          .parts = {.figures = {part(ShapeType::cylinder, {r, r, 0.5F * wheel.width}, tyre_color),
                                part(ShapeType::box, {0.7F * r, 0.12F * r, 0.55F * wheel.width},
                                     static_body_color)}},
          .is_wheel = true};
}

/// A link is drawn by what it collides with, but a mesh whole and not by its hulls.
Stage link_parts(const EpisodeDraft& draft, const DescribedLink& link, FigureCache& cache) {
  Stage parts;
  for (const DescribedShape& part : link.shapes) {
    parts.figures.push_back(
        {part.asset < 0
             ? cache.of_shape(draft.model.geometry.view(), part.shape)
             : cache.of_asset(stored_asset(draft.scene, part.asset), -1, part.shape.size),
         part.pose});
  }
  return parts;
}

void add_link_looks(const EpisodeDraft& draft, FigureCache& cache, std::size_t& colors_used,
                    std::vector<BodyLook>& looks) {
  std::int32_t column = draft.model.robots.sizes.first_link;
  for (const RobotPlan& robot : draft.plan.robots) {
    for (const DescribedLink& link : robot.description->links) {
      const BodyParams& body = draft.episode.params.bodies[column];
      BodyLook look{.name = draft.model.body_names[column],
                    .number = column,
                    .start = {body.position, to_double(body.orientation)},
                    .parts = link_parts(draft, link, cache)};
      ++column;
      if (link.shapes.empty()) continue;
      const Color color = distinct_color(colors_used++);
      for (PlacedFigure& placed : look.parts.figures) placed.color = color;
      looks.push_back(std::move(look));
    }
  }
}

}  // namespace

std::vector<BodyLook> body_looks(const Scene& scene, const SceneModel& built, std::int64_t episode,
                                 bool with_colliders) {
  const EpisodeDraft draft{scene,       built.model,
                           *built.plan, built.sample_keys,
                           episode,     draw_episode(scene, built, episode)};
  const auto& keys = keys_of<BodyKeys>();
  FigureCache cache;
  std::vector<BodyLook> looks;
  std::size_t colors_used = 0;
  for (const BodyPlan& plan : draft.plan.bodies) {
    const Drawn settings = draft.drawn(plan);
    if (settings[keys.trigger]) continue;
    for (std::int32_t column = plan.columns.first; column < plan.columns.end(); ++column) {
      const BodyParams& body = draft.episode.params.bodies[column];
      if (body.type == BodyType::absent) continue;
      BodyLook& look = looks.emplace_back(BodyLook{
          .name = draft.model.body_names[column],
          .number = column,
          .is_static = body.type == BodyType::fixed,
          .start = {body.position, to_double(body.orientation)},
          .parts = settings.has(keys.asset) ? asset_parts(draft, plan, column, cache)
                                            : collider_parts(draft, body.colliders, cache)});
      if (plan.destructible >= 0) look.chunk = chunk_records(draft, plan, column);
      const Color color = look.is_static ? static_body_color : distinct_color(colors_used++);
      for (PlacedFigure& placed : look.parts.figures) {
        placed.color = color;
        placed.cutaway = look.is_static;
      }
    }
  }
  add_link_looks(draft, cache, colors_used, looks);
  for (const CharacterPlan& plan : draft.plan.characters) {
    looks.push_back(
        character_look(draft, plan.columns.first, distinct_color(colors_used++), cache));
  }
  for (BodyLook& look : looks) {
    const Range& colliders = draft.episode.params.bodies[look.number].colliders;
    if (with_colliders) look.colliders = collider_parts(draft, colliders, cache).figures;
  }
  for (std::size_t wheel = 0; wheel < draft.model.wheel_names.size(); ++wheel) {
    looks.push_back(wheel_look(draft, wheel, cache));
  }
  return looks;
}

}  // namespace kiln

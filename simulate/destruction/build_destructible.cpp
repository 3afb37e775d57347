#include "simulate/destruction/build_destructible.h"

#include <fmt/core.h>

#include <span>
#include <utility>

#include "core/elementary.h"
#include "simulate/destruction/build_bonds.h"
#include "simulate/rigid/body_keys.h"
#include "simulate/rigid/build.h"

namespace kiln {
namespace {

void read_breaking_material(const Drawn& material, DestructibleParams& params) {
  const auto& keys = keys_of<MaterialKeys>();
  const auto& fatal = keys_of<StrengthKeys>();
  const auto& elastic = keys_of<ElasticLimitKeys>();
  const NumberKey strengths[] = {fatal.compression, fatal.tension, fatal.shear};
  const NumberKey limits[] = {elastic.compression, elastic.tension, elastic.shear};
  const Drawn given = material[keys.elastic_limit];
  for (int kind = 0; kind < 3; ++kind) {
    const float strength = params.strength[kind] = material[keys.strength].single(strengths[kind]);
    const float limit = given.has(limits[kind]) ? given.single(limits[kind]) : strength;
    params.elastic_limit[kind] = limit;
    if (limit <= strength) continue;
    throw InputError(
        given.where(limits[kind]),
        fmt::format("the elastic limit in {} is {:g} Pa, above the strength of {:g} Pa",
                    limits[kind].key->name, limit, strength),
        "lower it, or raise the material's 'strength'");
  }
  params.damage_rate = material.single(keys.damage_rate);
  params.poisson = material.single(keys.poisson);
  params.impact_time = material.single(keys.impact_time);
  params.impact_damage = material.single(keys.impact_damage);
}

void read_debris(const Drawn& debris, double density, double dt, DestructibleParams& params) {
  const auto& keys = keys_of<DebrisKeys>();
  params.debris_mass = static_cast<float>(min(debris[keys.max_volume] * density, 1e30));
  params.debris_steps = max(step_at(debris[keys.lifetime], dt), std::int64_t{1});
}

/// Sets each bond's length, and lists it with its two chunks.
void attach_bonds(std::span<BondParams> bonds, std::span<ChunkParams> chunks) {
  for (auto index = static_cast<std::int32_t>(bonds.size()) - 1; index >= 0; --index) {
    BondParams& bond = bonds[index];
    if (!(bond.area > 0)) continue;
    float thickness = 0;
    const auto attach = [&](std::int32_t chunk) {
      thickness += abs(dot(bond.centroid - chunks[chunk].centroid, bond.normal));
      return std::exchange(chunks[chunk].first_bond, index);
    };
    bond.next_of_a = attach(bond.chunk_a);
    if (bond.chunk_b != no_chunk) bond.next_of_b = attach(bond.chunk_b);
    bond.inverse_length = 1 / max(thickness, 0.1F * sqrt(bond.area));
  }
}

}  // namespace

void build_destructible(EpisodeDraft& draft, const BodyPlan& body) {
  const auto& keys = keys_of<BodyKeys>();
  const Drawn given = draft.drawn(body);
  const DestructibleLayout& layout = draft.model.destructibles[body.destructible];
  const AssetGeometry& geometry = draft.plan.assets[drawn_asset(draft, body)];
  const Vec3d scale = given[keys.scale];
  const double growth = abs(scale.x * scale.y * scale.z);
  Params& params = draft.episode.params;

  DestructibleParams& built = params.destructibles.emplace_back(
      DestructibleParams{.bodies = layout.bodies,
                         .chunks = layout.chunks,
                         .bonds = layout.bonds,
                         .colliders = {params.bodies[layout.bodies.first].colliders.first, 0},
                         .chunk_count = static_cast<std::int32_t>(geometry.chunks.size()),
                         .reduction = static_cast<std::int32_t>(given[keys.stress_reduction])});
  double mass = 0;
  double volume = 0;
  Vec3d moment{};
  for (std::size_t piece = 0; piece < geometry.pieces.size(); ++piece) {
    const BodyParams& leaf = params.bodies[layout.bodies.first + piece];
    mass += leaf.mass;
    volume += geometry.pieces[piece].mass.volume * growth;
    moment += to_double(leaf.center_of_mass) * leaf.mass;
    built.colliders.count += leaf.colliders.count;
  }
  built.origin = to_float(moment / mass);
  // One unit then changes the velocity of the whole by a picometre a second.
  built.load_scale = 1e12 / mass;
  read_breaking_material(material_of(draft, given, keys.material), built);
  if (given.has(keys.debris)) read_debris(given[keys.debris], mass / volume, draft.model.dt, built);

  const auto chunks = std::span(params.chunks).subspan(layout.chunks.first, layout.chunks.count);
  const auto widening = static_cast<float>(cbrt(growth));
  for (std::size_t index = 0; index < geometry.chunks.size(); ++index) {
    ChunkParams& chunk = chunks[index] = geometry.chunks[index];
    if (chunk.column >= 0) chunk.column += layout.bodies.first;
    chunk.centroid = scaled(chunk.centroid, to_float(scale));
    chunk.width *= widening;
  }
  const auto bonds = std::span(params.bonds).subspan(layout.bonds.first, layout.bonds.count);
  build_bonds(draft, body, bonds);
  attach_bonds(bonds, chunks);
}

}  // namespace kiln

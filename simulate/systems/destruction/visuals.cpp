#include "simulate/systems/destruction/visuals.h"

#include "cook/mass.h"
#include "simulate/scene/body_keys.h"
#include "simulate/systems/destruction/keys.h"
#include "simulate/systems/destruction/pins.h"

namespace kiln::destruction {
namespace {

Vec3f stored_strength(const StoredEpisode& episode, const SampledEntry& body) {
  const auto strength_of = [](const SampledEntry& material) {
    const auto& keys = keys_of<StrengthKeys>();
    const SampledEntry given = material[added_keys<BreakingMaterialKeys>().strength];
    return Vec3f{given.single(keys.compression), given.single(keys.tension),
                 given.single(keys.shear)};
  };
  const SectionKey key = keys_of<BodyKeys>().material;
  if (!body.has(key) || body.setting(key).words.empty()) return strength_of(body[key]);
  const Entry& named = episode.entries("materials")[body.referent(key)];
  return strength_of(episode.instance(named, "materials", named.name).values());
}

/// For each chunk, its bonds and its pin. Their columns are the asset's bonds, and then a pin for
/// each support chunk that has a face in the pin box at step 0.
std::vector<std::vector<BondVisual>> bonds_by_chunk(const StoredInstance& instance,
                                                    const RigidVisual& leaf,
                                                    const Channel* recorded) {
  const SampledEntry body = instance.values();
  const Asset& asset = *leaf.parts.front().asset;
  const Vec3d scale = body[keys_of<BodyKeys>().scale];
  Chunk whole;
  const std::span<const Chunk> chunks = chunks_to_pin(asset, whole);
  std::vector<std::vector<BondVisual>> lists(chunks.size());
  std::int32_t column = 0;
  for (const Bond& bond : asset.bonds) {
    for (const std::int32_t chunk : bond.chunks) {
      if (bond.area > 0) lists[chunk].push_back({column, to_float(scaled(bond.centroid, scale))});
    }
    ++column;
  }
  if (!body.has(added_keys<BreakingBodyKeys>().pin)) return lists;
  const PinRegion region(body, leaf.start, instance.shift);
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    if (recorded != nullptr && !recorded->shape.empty() && column >= recorded->shape[0]) break;
    if (const std::optional<Bond> pin = find_pin(chunks[chunk], region))
      lists[chunk].push_back({column++, to_float(scaled(pin->centroid, scale))});
  }
  return lists;
}

/// A chunk's visual, without its bonds. An unfractured asset is its own chunk 0.
ChunkVisual chunk_lineage(const VisualPart& part) {
  const Asset& asset = *part.asset;
  const Vec3f& scale = part.shape.size;
  if (part.chunk < 0)
    return {.lineage = {0}, .support_centroid = scaled(bounds_of(asset.mesh).center(), scale)};
  ChunkVisual visual{.lineage = {part.chunk}};
  const Chunk* chunk = &asset.chunks[part.chunk];
  for (; !chunk->support && chunk->parent >= 0; chunk = &asset.chunks[chunk->parent])
    visual.lineage.push_back(chunk->parent);
  visual.support_centroid = scaled(to_float(chunk->centroid), scale);
  return visual;
}

void add_bond_visuals(const StoredEpisode& episode, const StoredInstance& body,
                      std::span<RigidVisual* const> leaves, Visuals& visuals) {
  const std::string group = "destructibles/" + body.name;
  const BondChannels& channels = visuals.bond_channels.emplace_back(
      BondChannels{group + "/bond_health", group + "/bond_stress", group + "/chunk_health",
                   stored_strength(episode, body.values())});
  const auto bonds = bonds_by_chunk(body, *leaves.front(), episode.channel(channels.bond_health));
  for (RigidVisual* leaf : leaves) {
    ChunkVisual& chunk = leaf->chunk.emplace(chunk_lineage(leaf->parts.front()));
    chunk.channels = visuals.bond_channels.size() - 1;
    chunk.bonds = bonds[chunk.lineage.back()];
  }
}

}  // namespace

void add_visuals(const StoredEpisode& episode, Visuals& visuals) {
  const auto& keys = keys_of<BodyKeys>();
  std::unordered_map<std::string_view, std::vector<RigidVisual*>> leaves;
  for (RigidVisual& visual : visuals.rigid) {
    if (!visual.fractured_body.empty() && !visual.parts.empty())
      leaves[visual.fractured_body].push_back(&visual);
  }
  for (const Entry& entry : episode.entries("bodies")) {
    if (entry.find(keys.asset) == nullptr) continue;
    for (const StoredInstance& body : episode.copies(entry, "bodies", keys.repeat, keys.scatter)) {
      if (const auto found = leaves.find(body.name); found != leaves.end())
        add_bond_visuals(episode, body, found->second, visuals);
    }
  }
}

}  // namespace kiln::destruction

#include <algorithm>
#include <functional>
#include <type_traits>

#include "core/hash.h"
#include "io/asset/asset_group.h"

namespace kiln {
namespace {

/// Writes an asset's arrays into a group, or with no group hashes them.
class AssetOutput {
 public:
  explicit AssetOutput(const Hdf5Group* group) : group_(group) {}

  template <class Scalar, class Item>
  void put(const std::string& path, const std::vector<Item>& items, const Extents& row = {},
           const std::string& units = {}) {
    if (group_ != nullptr) {
      group_->write<Scalar>(path, items, row, units);
    } else {
      hash_ = hash_bytes(items.data(), items.size() * sizeof(Item), hash_ ^ hash_text(path));
    }
  }

  void put_texts(const std::string& path, const std::vector<std::string>& texts) {
    if (group_ != nullptr) {
      group_->write_texts(path, texts);
    } else {
      for (const std::string& text : texts) hash_ = hash_bytes(text.data(), text.size(), hash_);
    }
  }

  std::uint64_t hash() const { return hash_; }

 private:
  const Hdf5Group* group_;
  std::uint64_t hash_ = 0;
};

template <class Item, class Field>
auto column_of(const std::vector<Item>& items, Field field) {
  using Member = std::decay_t<std::invoke_result_t<Field, const Item&>>;
  std::vector<std::conditional_t<std::is_same_v<Member, bool>, std::uint8_t, Member>> column;
  column.reserve(items.size());
  for (const Item& item : items) column.push_back(std::invoke(field, item));
  return column;
}

/// Lists laid end to end.
template <class Item>
struct JoinedLists {
  std::vector<Item> items;
  std::vector<std::int64_t> offset{0};

  void add(const std::vector<Item>& list) {
    items.insert(items.end(), list.begin(), list.end());
    offset.push_back(static_cast<std::int64_t>(items.size()));
  }
};

void put_point_lists(AssetOutput& output, const std::string& path,
                     const std::vector<std::vector<Vec3f>>& lists) {
  JoinedLists<Vec3f> joined;
  for (const std::vector<Vec3f>& list : lists) joined.add(list);
  output.put<float>(path + "/vertices", joined.items, {3}, "m");
  output.put<std::int64_t>(path + "/offset", joined.offset);
}

void put_surface(AssetOutput& output, const Surface& surface) {
  if (!surface.uvs.empty()) output.put<float>("surface/uvs", surface.uvs, {3, 2});
  if (!surface.normals.empty()) output.put<float>("surface/normals", surface.normals, {3, 3}, "1");
  if (!surface.material.empty()) output.put<std::int32_t>("surface/material", surface.material);
  if (const auto& all = surface.materials; !all.empty()) {
    const std::string at = "surface/materials/";
    output.put_texts(at + "name", column_of(all, &SurfaceMaterial::name));
    output.put<float>(at + "base_color", column_of(all, &SurfaceMaterial::base_color), {4});
    output.put<float>(at + "metallic", column_of(all, &SurfaceMaterial::metallic));
    output.put<float>(at + "roughness", column_of(all, &SurfaceMaterial::roughness));
    output.put<std::int32_t>(at + "base_color_texture",
                             column_of(all, &SurfaceMaterial::base_color_texture));
    output.put<std::int32_t>(at + "normal_texture",
                             column_of(all, &SurfaceMaterial::normal_texture));
  }
  if (const auto& all = surface.textures; !all.empty()) {
    JoinedLists<std::uint8_t> images;
    for (const Texture& texture : all) images.add(texture.bytes);
    output.put_texts("surface/textures/name", column_of(all, &Texture::name));
    output.put_texts("surface/textures/media_type", column_of(all, &Texture::media_type));
    output.put<std::uint8_t>("surface/textures/bytes", images.items);
    output.put<std::int64_t>("surface/textures/offset", images.offset);
  }
}

void put_tets(AssetOutput& output, const TetMesh& tets) {
  output.put<float>("tets/vertices", tets.vertices, {3}, "m");
  output.put<std::int32_t>("tets/cells", tets.cells, {4});
  output.put<std::int32_t>("tets/embedding/cell", tets.embedding_cell);
  output.put<float>("tets/embedding/weights", tets.embedding_weights, {4});
}

void put_chunk_meshes(AssetOutput& output, const std::vector<Chunk>& chunks) {
  JoinedLists<Vec3f> vertices;
  JoinedLists<Triangle> triangles;
  std::vector<std::uint8_t> interior;
  std::vector<std::int32_t> sources;
  for (const Chunk& chunk : chunks) {
    std::vector<Triangle> shifted = chunk.mesh.triangles;
    for (Triangle& triangle : shifted) {
      for (std::int32_t& corner : triangle) corner += static_cast<int>(vertices.items.size());
    }
    vertices.add(chunk.mesh.vertices);
    triangles.add(shifted);
    interior.insert(interior.end(), chunk.interior.begin(), chunk.interior.end());
    interior.resize(triangles.items.size(), 0);
    sources.insert(sources.end(), chunk.source_triangle.begin(), chunk.source_triangle.end());
    sources.resize(triangles.items.size(), -1);
  }
  output.put<float>("chunks/mesh/vertices", vertices.items, {3}, "m");
  output.put<std::int64_t>("chunks/mesh/vertex_offset", vertices.offset);
  output.put<std::int32_t>("chunks/mesh/triangles", triangles.items, {3});
  output.put<std::int64_t>("chunks/mesh/offset", triangles.offset);
  output.put<std::uint8_t>("chunks/mesh/interior", interior);
  output.put<std::int32_t>("chunks/mesh/source_triangle", sources);
}

void put_chunks(AssetOutput& output, const std::vector<Chunk>& chunks) {
  output.put<std::int32_t>("chunks/parent", column_of(chunks, &Chunk::parent));
  output.put<std::int32_t>("chunks/depth", column_of(chunks, &Chunk::depth));
  output.put<std::uint8_t>("chunks/support", column_of(chunks, &Chunk::support));
  output.put<double>("chunks/volume", column_of(chunks, &Chunk::volume), {}, "m^3");
  output.put<double>("chunks/centroid", column_of(chunks, &Chunk::centroid), {3}, "m");
  output.put<double>("chunks/inertia", column_of(chunks, &Chunk::inertia), {3, 3}, "m^5");
  put_chunk_meshes(output, chunks);

  JoinedLists<Hull> hulls;
  for (const Chunk& chunk : chunks) hulls.add(chunk.hulls);
  put_point_lists(output, "chunks/hulls", hulls.items);
  output.put<std::int64_t>("chunks/hull_offset", hulls.offset);
}

void put_bonds(AssetOutput& output, const std::vector<Bond>& bonds) {
  output.put<std::int32_t>("bonds/chunks", column_of(bonds, &Bond::chunks), {2});
  output.put<double>("bonds/area", column_of(bonds, &Bond::area), {}, "m^2");
  output.put<double>("bonds/normal", column_of(bonds, &Bond::normal), {3}, "1");
  output.put<double>("bonds/centroid", column_of(bonds, &Bond::centroid), {3}, "m");
  output.put<double>("bonds/second_moment", column_of(bonds, &Bond::second_moment), {3, 3}, "m^4");
  put_point_lists(output, "bonds/outline", column_of(bonds, &Bond::outline));
}

void put_asset(AssetOutput& output, const Asset& asset) {
  output.put<float>("mesh/vertices", asset.mesh.vertices, {3}, "m");
  output.put<std::int32_t>("mesh/triangles", asset.mesh.triangles, {3});
  output.put<std::int32_t>("mesh/adjacency", asset.adjacency, {3});
  put_surface(output, asset.surface);
  put_point_lists(output, "hulls", asset.hulls);
  if (!asset.tets.cells.empty()) put_tets(output, asset.tets);
  if (!asset.chunks.empty()) {
    put_chunks(output, asset.chunks);
    put_bonds(output, asset.bonds);
  }
}

}  // namespace

void write_asset_group(const Hdf5Group& group, const Asset& asset) {
  AssetOutput output(&group);
  put_asset(output, asset);
}

std::uint64_t hash_asset(const Asset& asset) {
  AssetOutput output(nullptr);
  put_asset(output, asset);
  return output.hash();
}

}  // namespace kiln

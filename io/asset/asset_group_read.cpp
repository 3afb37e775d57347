#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "io/asset/asset_group.h"

namespace kiln {
namespace {

using Offsets = std::vector<std::int64_t>;

/// Refuses the dataset unless `accept` holds for each of its numbers.
template <class Scalar, class Item, class Accept>
std::vector<Item> read_accepted(const Hdf5Group& group, const std::string& path,
                                const Extents& shape, Accept accept, const std::string& rule) {
  std::vector<Item> items = group.read<Scalar, Item>(path, shape);
  for (std::size_t row = 0; row < items.size(); ++row) {
    std::array<Scalar, sizeof(Item) / sizeof(std::array<Scalar, 1>)> numbers{};
    std::memcpy(numbers.data(), &items[row], sizeof(Item));
    for (const Scalar number : numbers) {
      if (!accept(number))
        group.refuse(path, fmt::format("has {} in row {}; {}", number, row, rule));
    }
  }
  return items;
}

template <class Scalar, class Item = Scalar>
std::vector<Item> read_finite(const Hdf5Group& group, const std::string& path,
                              const Extents& shape) {
  const auto finite = [](Scalar number) { return std::isfinite(number); };
  return read_accepted<Scalar, Item>(group, path, shape, finite, "numbers must be finite");
}

template <class Item = std::int32_t>
std::vector<Item> read_indices(const Hdf5Group& group, const std::string& path,
                               const Extents& shape, std::int64_t lowest, std::int64_t end) {
  const auto inside = [=](std::int32_t index) { return index >= lowest && index < end; };
  return read_accepted<std::int32_t, Item>(group, path, shape, inside,
                                           fmt::format("it must be {} to {}", lowest, end - 1));
}

/// The extent of an array that has one row for each of `count` things, or is empty.
std::int64_t rows_or_none(const Hdf5Group& group, const std::string& path, std::int64_t count) {
  return group.dataset(path).rows() == 0 ? 0 : count;
}

template <class Item>
std::vector<Item> list_at(const std::vector<Item>& items, const Offsets& offset,
                          std::size_t index) {
  return {items.begin() + offset[index], items.begin() + offset[index + 1]};
}

template <class Item, class Member, class Stored>
void fill_field(std::vector<Item>& items, Member Item::* field, const std::vector<Stored>& column) {
  for (std::size_t row = 0; row < items.size(); ++row) {
    items[row].*field = static_cast<Member>(column[row]);
  }
}

std::vector<Vec3f> read_points(const Hdf5Group& group, const std::string& path) {
  return read_finite<float, Vec3f>(group, path, {any_extent, 3});
}

std::vector<std::vector<Vec3f>> read_point_lists(const Hdf5Group& group, const std::string& path,
                                                 std::int64_t count = any_extent) {
  const std::vector<Vec3f> points = read_points(group, path + "/vertices");
  const Offsets offset = group.read_offsets(path + "/offset", count, std::ssize(points));
  group.dataset(path + "/offset").require_room(std::ssize(offset), sizeof(Hull));
  std::vector<std::vector<Vec3f>> lists(offset.size() - 1);
  for (std::size_t list = 0; list < lists.size(); ++list) {
    lists[list] = list_at(points, offset, list);
  }
  return lists;
}

std::vector<Hull> read_stored_hulls(const Hdf5Group& group, const std::string& path) {
  std::vector<Hull> hulls = read_point_lists(group, path);
  if (std::ranges::any_of(hulls, &Hull::empty)) group.refuse(path, "has a hull with no vertices");
  return hulls;
}

std::vector<Texture> read_stored_textures(const Hdf5Group& group) {
  const std::vector<std::string> names = group.read_texts("name");
  const std::vector<std::string> types = group.read_texts("media_type", std::ssize(names));
  const auto bytes = group.read<std::uint8_t>("bytes");
  const Offsets offset = group.read_offsets("offset", std::ssize(names), std::ssize(bytes));
  std::vector<Texture> textures;
  textures.reserve(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    textures.push_back({names[index], types[index], list_at(bytes, offset, index)});
  }
  return textures;
}

std::vector<SurfaceMaterial> read_stored_materials(const Hdf5Group& group, std::int64_t textures) {
  const std::vector<std::string> names = group.read_texts("name");
  const std::int64_t count = std::ssize(names);
  std::vector<SurfaceMaterial> all(names.size());
  fill_field(all, &SurfaceMaterial::name, names);
  fill_field(all, &SurfaceMaterial::base_color,
             read_finite<float, std::array<float, 4>>(group, "base_color", {count, 4}));
  fill_field(all, &SurfaceMaterial::metallic, read_finite<float>(group, "metallic", {count}));
  fill_field(all, &SurfaceMaterial::roughness, read_finite<float>(group, "roughness", {count}));
  fill_field(all, &SurfaceMaterial::base_color_texture,
             read_indices(group, "base_color_texture", {count}, -1, textures));
  fill_field(all, &SurfaceMaterial::normal_texture,
             read_indices(group, "normal_texture", {count}, -1, textures));
  return all;
}

Surface read_stored_surface(const Hdf5Group& group, std::int64_t triangles) {
  Surface surface;
  if (group.has("uvs")) {
    surface.uvs = group.read<float, decltype(surface.uvs)::value_type>("uvs", {triangles, 3, 2});
  }
  if (group.has("normals")) {
    surface.normals = group.read<float, std::array<Vec3f, 3>>("normals", {triangles, 3, 3});
  }
  if (group.has("textures")) surface.textures = read_stored_textures(group.group("textures"));
  if (group.has("materials")) {
    surface.materials =
        read_stored_materials(group.group("materials"), std::ssize(surface.textures));
  }
  if (group.has("material")) {
    surface.material =
        read_indices(group, "material", {triangles}, -1, std::ssize(surface.materials));
  }
  return surface;
}

TetMesh read_stored_tets(const Hdf5Group& group, std::int64_t mesh_vertices) {
  TetMesh tets;
  tets.vertices = read_points(group, "vertices");
  tets.cells = read_indices<std::array<std::int32_t, 4>>(group, "cells", {any_extent, 4}, 0,
                                                         std::ssize(tets.vertices));
  const std::int64_t embedded = rows_or_none(group, "embedding/cell", mesh_vertices);
  tets.embedding_cell =
      read_indices(group, "embedding/cell", {embedded}, 0, std::ssize(tets.cells));
  tets.embedding_weights =
      read_finite<float, std::array<float, 4>>(group, "embedding/weights", {embedded, 4});
  return tets;
}

void read_chunk_meshes(const Hdf5Group& group, std::int64_t source_triangles,
                       std::vector<Chunk>& chunks) {
  const std::vector<Vec3f> vertices = read_points(group, "vertices");
  const auto triangles = group.read<std::int32_t, Triangle>("triangles", {any_extent, 3});
  const std::int64_t count = std::ssize(triangles);
  const auto interior = group.read<std::uint8_t>("interior", {count});
  const auto sources = read_indices(group, "source_triangle", {count}, -1, source_triangles);
  const Offsets offset = group.read_offsets("offset", std::ssize(chunks), count);
  const Offsets first =
      group.read_offsets("vertex_offset", std::ssize(chunks), std::ssize(vertices));

  for (std::size_t index = 0; index < chunks.size(); ++index) {
    Chunk& chunk = chunks[index];
    chunk.mesh = {list_at(vertices, first, index), list_at(triangles, offset, index)};
    chunk.interior = list_at(interior, offset, index);
    chunk.source_triangle = list_at(sources, offset, index);
    for (Triangle& triangle : chunk.mesh.triangles) {
      for (std::int32_t& corner : triangle) {
        if (corner < first[index] || corner >= first[index + 1]) {
          group.refuse("triangles", fmt::format("has {}, no vertex of chunk {}", corner, index));
        }
        corner -= static_cast<std::int32_t>(first[index]);
      }
    }
  }
}

void check_chunk_tree(const Hdf5Group& group, const std::vector<Chunk>& chunks) {
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    const Chunk& chunk = chunks[index];
    if (chunk.parent >= static_cast<std::int64_t>(index) || (chunk.parent < 0 && index > 0)) {
      group.refuse("parent", fmt::format("gives chunk {} no earlier chunk as its parent", index));
    }
    if (chunk.depth !=
        (index == 0 ? 0 : chunks[static_cast<std::size_t>(chunk.parent)].depth + 1)) {
      group.refuse("depth", fmt::format("disagrees with the parent of chunk {}", index));
    }
    if (chunk.volume < 0) group.refuse("volume", fmt::format("is negative in row {}", index));
  }
}

std::vector<Chunk> read_stored_chunks(const Hdf5Group& group, std::int64_t source_triangles) {
  const std::int64_t count = group.dataset("parent").rows();
  group.dataset("parent").require_room(count, sizeof(Chunk));
  std::vector<Chunk> all(static_cast<std::size_t>(count));
  fill_field(all, &Chunk::parent, read_indices(group, "parent", {count}, -1, count));
  fill_field(all, &Chunk::depth, read_indices(group, "depth", {count}, 0, count));
  fill_field(all, &Chunk::support, group.read<std::uint8_t>("support", {count}));
  fill_field(all, &Chunk::volume, read_finite<double>(group, "volume", {count}));
  fill_field(all, &Chunk::centroid, read_finite<double, Vec3d>(group, "centroid", {count, 3}));
  fill_field(all, &Chunk::inertia, read_finite<double, Mat3d>(group, "inertia", {count, 3, 3}));
  check_chunk_tree(group, all);
  read_chunk_meshes(group.group("mesh"), source_triangles, all);

  const std::vector<Hull> hulls = read_stored_hulls(group, "hulls");
  const Offsets offset = group.read_offsets("hull_offset", count, std::ssize(hulls));
  for (std::size_t index = 0; index < all.size(); ++index) {
    all[index].hulls = list_at(hulls, offset, index);
  }
  return all;
}

std::vector<Bond> read_stored_bonds(const Hdf5Group& group, const std::vector<Chunk>& chunks) {
  const auto ends = read_indices<std::array<std::int32_t, 2>>(group, "chunks", {any_extent, 2}, 0,
                                                              std::ssize(chunks));
  const std::int64_t count = std::ssize(ends);
  group.dataset("chunks").require_room(count, sizeof(Bond));
  std::vector<Bond> all(ends.size());
  fill_field(all, &Bond::chunks, ends);
  fill_field(all, &Bond::area, read_finite<double>(group, "area", {count}));
  fill_field(all, &Bond::normal, read_finite<double, Vec3d>(group, "normal", {count, 3}));
  fill_field(all, &Bond::centroid, read_finite<double, Vec3d>(group, "centroid", {count, 3}));
  fill_field(all, &Bond::second_moment,
             read_finite<double, Mat3d>(group, "second_moment", {count, 3, 3}));
  fill_field(all, &Bond::outline, read_point_lists(group, "outline", count));

  const auto supports = [&](std::int32_t end) {
    return chunks[static_cast<std::size_t>(end)].support;
  };
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (ends[row][0] == ends[row][1] || !std::ranges::all_of(ends[row], supports)) {
      group.refuse("chunks", fmt::format("does not name two support chunks in row {}", row));
    }
    if (all[row].area < 0) group.refuse("area", fmt::format("is negative in row {}", row));
  }
  return all;
}

}  // namespace

Asset read_asset_group(const Hdf5Group& group) {
  Asset asset;
  asset.mesh.vertices = read_points(group, "mesh/vertices");
  const std::int64_t vertices = std::ssize(asset.mesh.vertices);
  asset.mesh.triangles =
      read_indices<Triangle>(group, "mesh/triangles", {any_extent, 3}, 0, vertices);
  const std::int64_t triangles = std::ssize(asset.mesh.triangles);
  asset.adjacency =
      read_indices<Triangle>(group, "mesh/adjacency",
                             {rows_or_none(group, "mesh/adjacency", triangles), 3}, -1, triangles);
  asset.hulls = read_stored_hulls(group, "hulls");
  if (group.has("surface")) asset.surface = read_stored_surface(group.group("surface"), triangles);
  if (group.has("tets")) asset.tets = read_stored_tets(group.group("tets"), vertices);
  if (group.has("chunks")) {
    asset.chunks = read_stored_chunks(group.group("chunks"), triangles);
    asset.bonds = read_stored_bonds(group.group("bonds"), asset.chunks);
  }
  return asset;
}

}  // namespace kiln

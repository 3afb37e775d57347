#include "simulate/systems/destruction/chunk_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "cook/mass.h"
#include "cook/spatial_order.h"
#include "core/elementary.h"
#include "core/error.h"

namespace kiln::destruction {
namespace {

/// Halves across the longest side at a power of two, so each aligned run of chunks is compact.
void order_chunks_by_place(const Asset& asset, std::span<std::int32_t> chunks) {
  order_by_place(
      chunks, 0, 1, [&](std::int32_t chunk) { return asset.chunks[chunk].centroid; },
      std::identity());
}

/// For each chunk, how many support chunks there are from the root to itself.
std::vector<int> count_supports(const Asset& asset, std::span<const std::int32_t> piece_of_chunk) {
  std::vector<int> supports;
  for (const Chunk& chunk : asset.chunks) {
    const bool is_leaf = piece_of_chunk[supports.size()] >= 0;
    supports.push_back((chunk.parent < 0 ? 0 : supports[chunk.parent]) + (chunk.support ? 1 : 0));
    if (!is_leaf || supports.back() == 1) continue;
    throw InputError({},
                     fmt::format("chunk {} lies under {} support chunks, and not one",
                                 supports.size() - 1, supports.back()),
                     "fracture it again");
  }
  for (const Bond& bond : asset.bonds) {
    const auto [a, b] = bond.chunks;
    if (a != b && asset.chunks[a].support && asset.chunks[b].support) continue;
    throw InputError({}, "it has a bond that does not join two support chunks",
                     "fracture it again");
  }
  return supports;
}

ChunkParams whole_as_chunk(const Asset& asset) {
  const Boundsf box = bounds_of(asset.mesh);
  return {
      .column = 0, .chunk_at_place = 0, .centroid = box.center(), .width = length(box.size()) / 2};
}

}  // namespace

std::vector<ChunkParams> chunk_tree(const Asset& asset,
                                    std::span<const std::int32_t> piece_of_chunk) {
  if (asset.chunks.empty()) return {whole_as_chunk(asset)};
  const std::vector<int> supports = count_supports(asset, piece_of_chunk);
  std::vector<ChunkParams> tree(asset.chunks.size());
  std::vector<std::int32_t> order;
  std::vector<std::int32_t> below_support;
  for (auto index = static_cast<std::int32_t>(tree.size()) - 1; index >= 0; --index) {
    if (supports[index] == 0) continue;
    const Chunk& chunk = asset.chunks[index];
    ChunkParams& own = tree[index];
    if (own.first_child == no_chunk) own.column = piece_of_chunk[index];
    own.centroid = to_float(chunk.centroid);
    own.width = static_cast<float>(cbrt(chunk.volume));
    (chunk.support ? order : below_support).push_back(index);
    if (chunk.support) continue;
    ChunkParams& parent = tree[chunk.parent];
    parent.column = parent.first_child == no_chunk ? own.column : min(parent.column, own.column);
    own.parent = chunk.parent;
    own.next_sibling = std::exchange(parent.first_child, index);
  }
  order_chunks_by_place(asset, order);
  order.insert(order.end(), below_support.begin(), below_support.end());
  for (std::size_t place = 0; place < order.size(); ++place)
    tree[place].chunk_at_place = order[place];
  return tree;
}

}  // namespace kiln::destruction

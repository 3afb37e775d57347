#include "fracture/support.h"

#include <fmt/core.h>

#include <algorithm>

#include "cook/boxes.h"
#include "core/error.h"
#include "fracture/bonds.h"
#include "fracture/chunk_hulls.h"

namespace kiln {
namespace {

/// For each chunk: a named chunk below it, or -1.
std::vector<std::int32_t> named_descendants(const std::vector<Chunk>& chunks,
                                            const std::vector<int>& named) {
  std::vector<std::int32_t> below(chunks.size(), -1);
  for (const int chunk : named) {
    if (chunk < 0 || chunk >= std::ssize(chunks)) {
      throw InputError({}, fmt::format("support names chunk {}, and there is none", chunk),
                       fmt::format("use numbers from 0 to {}", chunks.size() - 1));
    }
    for (std::int32_t up = chunks[chunk].parent; up >= 0; up = chunks[up].parent) below[up] = chunk;
  }
  for (const int chunk : named) {
    if (below[chunk] < 0) continue;
    throw InputError(
        {}, fmt::format("support names chunk {} and chunk {}, a part of it", chunk, below[chunk]),
        "name only one of them");
  }
  return below;
}

/// For each chunk: the support chunk that it is, or is part of; -1 above the level.
std::vector<std::int32_t> support_owners(const std::vector<Chunk>& chunks,
                                         const SupportOptions& options) {
  const std::vector<std::int32_t> named_below = named_descendants(chunks, options.chunks);
  std::vector<bool> is_named(chunks.size(), false);
  for (const int chunk : options.chunks) is_named[chunk] = true;
  std::vector<bool> is_parent(chunks.size(), false);
  for (const Chunk& chunk : std::span(chunks).subspan(1)) is_parent[chunk.parent] = true;
  std::vector<std::int32_t> owner(chunks.size(), -1);
  for (std::int32_t i = 0; i < std::ssize(chunks); ++i) {
    const Chunk& chunk = chunks[i];
    if (chunk.parent >= 0) owner[i] = owner[chunk.parent];
    if (owner[i] >= 0) continue;
    const bool is_deep = options.depth && chunk.depth >= *options.depth;
    const bool is_wanted = is_named[i] || (is_deep && named_below[i] < 0);
    if (chunk.support && is_parent[i] && !is_wanted && (options.depth || named_below[i] >= 0)) {
      throw InputError({}, fmt::format("the asset keeps no bonds below its support chunk {}", i),
                       "cut it again with the same options and seed, and this support level");
    }
    if (is_wanted || chunk.support) owner[i] = i;
  }
  return owner;
}

/// Chunks of one depth are fitted together, so that their hulls do not overlap.
void fit_missing_hulls(std::vector<Chunk>& chunks, const std::vector<std::int32_t>& owner,
                       std::int32_t depth) {
  const Mesh& whole = chunks[0].mesh;
  std::vector<Piece> pieces;
  std::vector<Chunk*> bare;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    if (owner[i] < 0 || chunks[i].depth != depth || !chunks[i].hulls.empty()) continue;
    bare.push_back(&chunks[i]);
    pieces.push_back({.solid = solid_of(chunks[i].mesh),
                      .mass = mass_properties(chunks[i].mesh),
                      .may_overlap = true});
  }
  if (pieces.empty()) return;
  const Boundsf box = bounds_of(whole);
  std::vector<std::vector<Hull>> hulls =
      chunk_hulls(pieces, cut_tolerance(to_double(box), mass_properties(whole)));
  for (std::size_t i = 0; i < bare.size(); ++i) bare[i]->hulls = std::move(hulls[i]);
}

}  // namespace

void raise_support(Asset& asset, const SupportOptions& options) {
  if (!options.is_given()) return;
  const std::int32_t deepest = std::ranges::max_element(asset.chunks, {}, &Chunk::depth)->depth;
  if (options.depth.value_or(0) < 0 || options.depth.value_or(0) > deepest) {
    throw InputError({},
                     fmt::format("the support depth is {}, and the deepest chunks lie at {}",
                                 options.depth.value_or(0), deepest),
                     "give a depth from 0 to that, or more levels, as in chunks 8,5");
  }
  const std::vector<std::int32_t> owner = support_owners(asset.chunks, options);
  for (std::int32_t i = 0; i < std::ssize(owner); ++i) asset.chunks[i].support = owner[i] == i;
  for (Bond& bond : asset.bonds) bond.chunks = {owner[bond.chunks[0]], owner[bond.chunks[1]]};
  asset.bonds = merge_bonds(std::move(asset.bonds));
  for (std::int32_t depth = 0; depth < deepest; ++depth) {
    fit_missing_hulls(asset.chunks, owner, depth);
  }
}

}  // namespace kiln

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cook/asset.h"
#include "simulate/systems/destruction/params.h"

namespace kiln::destruction {

/// An asset's chunks, before scaling and without their bonds. Columns count the leaves from 0.
/// An unfractured asset is one chunk.
/// Throws InputError unless each leaf lies under one support chunk, and bonds join two of those.
std::vector<ChunkParams> chunk_tree(const Asset& asset,
                                    std::span<const std::int32_t> piece_of_chunk);

}  // namespace kiln::destruction

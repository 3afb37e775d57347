// An asset as a group of datasets: the root of an asset file, or a part of a recording.
#pragma once

#include <cstdint>

#include "cook/asset.h"
#include "io/hdf5/hdf5.h"

namespace kiln {

void write_asset_group(const Hdf5Group& group, const Asset& asset);

/// Checks every shape and index, and that every number is finite.
Asset read_asset_group(const Hdf5Group& group);

/// A hash of everything that write_asset_group stores.
std::uint64_t hash_asset(const Asset& asset);

}  // namespace kiln

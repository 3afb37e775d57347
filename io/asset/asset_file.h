// Cooked assets as HDF5 files, laid out as docs/formats.md says. file_kind() recognises one.
#pragma once

#include <string>

#include "cook/asset.h"
#include "io/container/container.h"
#include "io/file/file.h"

namespace kiln {

/// Throws InputError for a file of another kind or a newer version, or one that is truncated,
/// fails a checksum, or has a wrong shape or index.
Asset read_asset(const Input& input);

/// Writes and commits. The same asset and source give the same bytes. `source` is any text that
/// identifies what the asset was made from.
void write_asset(const Asset& asset, Output& output, const std::string& source = "");

}  // namespace kiln

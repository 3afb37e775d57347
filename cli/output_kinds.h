// An output replaces an earlier one of its kind, and no file that is plainly something else.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln {

enum class OutputKind : std::uint8_t { asset, recording, exported, picture, report, junit, schema };

/// Throws InputError if `path` is a file of another kind. Assets, recordings and other HDF5 files
/// are told by their content. Any other file may go if it is empty, begins as the kind does, or has
/// the kind's extension or `extension`.
void refuse_other_kind(const std::string& path, OutputKind kind, std::string_view extension = {});

}  // namespace kiln

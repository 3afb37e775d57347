#pragma once

#include <string_view>

namespace kiln {

/// Whether the heaps of attribute text that begin in the first `reach` bytes of an HDF5 file are
/// well formed. They have no checksum, and a wrong size in one crashes the library.
bool text_heaps_are_sound(std::string_view file, std::size_t reach);

}  // namespace kiln

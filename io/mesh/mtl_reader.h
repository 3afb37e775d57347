#pragma once

#include <string>
#include <string_view>

#include "cook/soup.h"

namespace kiln {

/// Fills in the soup's materials, by name, from the libraries that one `mtllib` line of the OBJ at
/// `path` names. Materials are only looks, so what cannot be read is a warning at most.
void read_material_libraries(const std::string& path, std::string_view names, Soup& soup);

}  // namespace kiln

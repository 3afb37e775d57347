#pragma once

#include <string>
#include <string_view>

#include "cook/soup.h"

namespace kiln {

/// Imports a file with Assimp, unguarded: call it only in a child process.
Soup import_assimp_scene(std::string_view bytes, const std::string& path,
                         const std::string& format);

}  // namespace kiln

// Assimp 5.2 refuses or misreads many valid glTF and DAE files. These functions write a file again
// in the plain form that it reads right. They add to the warnings and side files of `soup`.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "cook/soup.h"

namespace kiln {

/// Contents by name. The model itself is "mesh." and its format.
using MemoryFiles = std::map<std::string, std::string>;

/// Takes glTF or GLB, and gives glTF with one scene, a node for each instance, and packed float
/// attributes. Gives nothing for version 1. Call it only in a child process.
MemoryFiles plain_gltf(std::string_view bytes, const std::string& path, Soup& soup);

/// Gives DAE with one scene, no comments, no space around a value, and a usable unit and up axis.
MemoryFiles plain_collada(std::string_view text, Soup& soup);

}  // namespace kiln

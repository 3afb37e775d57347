// Feeds Assimp a file from memory, and turns its complaints into errors.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "cook/soup.h"

struct aiScene;

namespace kiln {

/// The scene as the file has it, with no post-processing: those steps misjudge concave polygons,
/// small triangles and mirrors. The files that it looks for are noted in `soup`.
std::shared_ptr<const aiScene> load_assimp_scene(std::string_view bytes, const std::string& path,
                                                 const std::string& format, Soup& soup);

}  // namespace kiln

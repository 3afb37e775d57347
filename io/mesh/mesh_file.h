// Reads OBJ, STL, PLY, OFF, glTF, GLB, 3MF, FBX and DAE, each recognised from its content.
#pragma once

#include <string>
#include <string_view>

#include "cook/soup.h"
#include "io/file/file.h"

namespace kiln {

/// Reads a path, or standard input for "-". Node transforms are applied; the unit and up axis are
/// only reported. Throws InputError for a file that is missing, damaged or has no triangles.
Soup read_mesh_file(const std::string& path);

/// The same for a file that is already in memory. `path` names it in messages, and the files that
/// it refers to (materials, textures, buffers) are looked for beside it.
Soup read_mesh_bytes(std::string_view bytes, const std::string& path);

/// For finding the meshes in a folder.
bool has_mesh_extension(std::string_view path);

/// Throws InputError if `output`, which is to be HDF5, has the extension of a mesh.
void refuse_mesh_extension(const std::string& output);

/// The two halves of read_mesh_file(), which also reads the mesh of a cooked asset.
Input open_mesh_file(const std::string& path);
Soup read_mesh(const Input& input);

}  // namespace kiln

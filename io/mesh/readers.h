// One reader for each family of formats. `path` names the file in messages and locates the files
// that it refers to.
//
// Assimp 5.2 misreads ordinary OBJ, STL, PLY and OFF files without an error, and rounds their
// coordinates to float32 before they can be centred, so those four have readers here. It also
// misreads glTF 2 and 3MF, which leaves it FBX, DAE and glTF 1.
#pragma once

#include <string>
#include <string_view>

#include "cook/soup.h"

namespace kiln {

Soup read_obj(std::string_view text, const std::string& path);
Soup read_off(std::string_view text, const std::string& path);
Soup read_ply(std::string_view bytes, const std::string& path);
Soup read_ascii_stl(std::string_view text, const std::string& path);
Soup read_binary_stl(std::string_view bytes, const std::string& path);

/// Whether the size is just what the count of triangles in a binary STL's header makes it.
bool has_binary_stl_size(std::string_view bytes);

/// Whether the bytes start as a binary STL does, though they may be cut short.
bool starts_like_binary_stl(std::string_view bytes);

/// Damage can crash or stall the libraries behind these two: call them through read_guarded().
Soup read_gltf(std::string_view bytes, const std::string& path);
Soup read_3mf(std::string_view bytes, const std::string& path);

/// `format` is "gltf" (also for GLB), "3mf", "fbx" or "dae". Reads in a child process, with limits
/// on its memory and time, so whatever a damaged file does there comes back as an InputError.
Soup read_guarded(std::string_view bytes, const std::string& path, const std::string& format);

}  // namespace kiln

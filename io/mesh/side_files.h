// The materials, textures and buffers that a mesh file names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cook/soup.h"
#include "io/file/file.h"

namespace kiln {

void warn_once(Soup& soup, const std::string& warning);

/// These throw InputError, and make what the file or a library said safe to print.
[[noreturn]] void throw_missing_data(const std::string& path, std::string_view name);
[[noreturn]] void throw_unreadable_as(const std::string& path, std::string_view format,
                                      std::string_view reason);

/// Opens the regular file that the file at `path` calls `name`. Names are often from another
/// machine, so it also tries them with slashes for backslashes, without URL escapes, and without
/// their folders. Each path tried is added to `soup.side_files`.
std::optional<Input> open_side_file(const std::string& path, std::string_view name, Soup& soup);

/// The same for a file of binary data, all of which may end up in the asset. One from outside the
/// mesh's folder is named in a warning.
std::optional<Input> open_buffer_file(const std::string& path, std::string_view name, Soup& soup);

/// The index of the texture of these bytes, which is added unless it is there. Bytes that are not
/// an image give -1 and a warning.
std::int32_t add_texture(std::string_view name, std::string_view bytes, Soup& soup);

/// The same for an image that the mesh at `path` names, itself or through the material library at
/// `library`. A missing one gives -1 and a warning. One from outside the mesh's folder is named in
/// a warning.
std::int32_t add_texture_file(const std::string& path, std::string_view name, Soup& soup,
                              const std::string& library = "");

std::string without_url_escapes(std::string_view name);

/// The last part of a path or URL from any system.
std::string file_name_in(std::string_view path);

/// Shortens the names of materials and textures that are absolute paths to their last part.
void remove_absolute_paths(Surface& surface);

/// Such as ".png", for a texture's media type.
std::string_view texture_extension(std::string_view media_type);

}  // namespace kiln

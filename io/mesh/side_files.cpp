#include "io/mesh/side_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <filesystem>

#include "core/error.h"
#include "io/file/child_process.h"
#include "io/mesh/limits.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

struct ImageFormat {
  std::string_view media_type;
  std::string_view extension;
  std::string_view signature;
};

constexpr std::array<ImageFormat, 10> texture_formats{{
    {"image/png", ".png", "\x89PNG"},
    {"image/jpeg", ".jpg", "\xff\xd8\xff"},
    {"image/bmp", ".bmp", "BM"},
    {"image/gif", ".gif", "GIF8"},
    {"image/webp", ".webp", "RIFF"},
    {"image/tiff", ".tif", "II*"},
    {"image/tiff", ".tif", {"MM\0*", 4}},
    {"image/ktx2", ".ktx2", "\xabKTX"},
    {"image/vnd-ms.dds", ".dds", "DDS "},
    {"image/x-tga", ".tga", ""},
}};

/// Only images are taken in, so a mesh cannot have some other file of the user's copied.
std::string_view media_type_of(std::string_view name, std::string_view bytes) {
  for (const auto& [media_type, extension, signature] : texture_formats) {
    if (signature.empty() ? ends_in_keyword(name, extension) : bytes.starts_with(signature))
      return media_type;
  }
  return {};
}

std::string_view last_path_part(std::string_view name) {
  return name.substr(name.find_last_of("/\\") + 1);
}

std::string printable_line(std::string_view text, std::size_t longest = 200) {
  std::string line(text.substr(0, longest));
  for (char& c : line) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  return line;
}

/// Ends in a slash. For a pipe it is the working directory.
std::string folder_of_mesh(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

/// Links are followed, and the warning gives the absolute path of the real file. That path joins
/// the side files, so that a recording knows to keep only its last part.
void warn_if_outside(const std::string& path, const Input& file, std::string_view kind,
                     Soup& soup) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(file.name(), error);
  const std::filesystem::path way = std::filesystem::relative(real, folder_of_mesh(path), error);
  if (!way.empty() && *way.begin() != "..") return;
  const std::string& name =
      soup.side_files.emplace_back(real.empty() ? file.name() : real.string());
  warn_once(soup, fmt::format("the {} \"{}\" is from outside the mesh's folder, and is embedded in "
                              "the asset; check that it may be shared, and put it beside the mesh",
                              kind, printable_line(name, PATH_MAX)));
}

/// Such as "/a", "\\host\a", "C:\a" or "file:///a", also after a prefix as in "Material::/a".
bool holds_absolute_path(std::string_view name) {
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '/' && name[i] != '\\') continue;
    if (i == 0 || name[i - 1] == ':' || name[i - 1] == '~') return true;
    const bool begins_word = std::string_view(" \"'(=").find(name[i - 1]) != std::string_view::npos;
    if (begins_word && name.find(name[i], i + 1) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

std::string without_url_escapes(std::string_view name) {
  if (name.starts_with("file://")) name.remove_prefix(7);
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    unsigned char code = 0;
    const char* digits = name.data() + i + 1;
    const bool is_escape = name[i] == '%' && i + 2 < name.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(code) : name[i];
    if (is_escape) i += 2;
  }
  return plain;
}

std::string file_name_in(std::string_view path) {
  std::string_view name = last_path_part(path);
  for (const char* escaped_slash : {"%2F", "%2f", "%5C", "%5c"}) {
    const std::size_t at = name.rfind(escaped_slash);
    if (at != std::string_view::npos) name.remove_prefix(at + 3);
  }
  return std::string(name);
}

void remove_absolute_paths(Surface& surface) {
  const auto shorten = [](std::string& name) {
    if (holds_absolute_path(without_url_escapes(name))) name = file_name_in(name);
  };
  for (SurfaceMaterial& material : surface.materials) shorten(material.name);
  for (Texture& texture : surface.textures) shorten(texture.name);
}

void warn_once(Soup& soup, const std::string& warning) {
  if (std::ranges::count(soup.warnings, warning) == 0) soup.warnings.push_back(warning);
}

void throw_missing_data(const std::string& path, std::string_view name) {
  throw InputError({path},
                   fmt::format("{} is missing, and the mesh's data is in it", printable_line(name)),
                   "put it beside the mesh, and name the mesh by its path");
}

void throw_unreadable_as(const std::string& path, std::string_view format,
                         std::string_view reason) {
  throw InputError({path}, fmt::format("cannot read it as {}: {}", format, printable_line(reason)),
                   "copy or export it again");
}

std::optional<Input> open_side_file(const std::string& path, std::string_view name, Soup& soup) {
  const std::string folder = folder_of_mesh(path);
  std::string given(name);
  std::ranges::replace(given, '\\', '/');
  const std::string plain = without_url_escapes(given);
  const std::string leaf(last_path_part(plain));
  for (const std::string& spelling : {given, plain, leaf, "textures/" + leaf}) {
    const std::string candidate = spelling.starts_with('/') ? spelling : folder + spelling;
    if (soup.side_files.empty() || soup.side_files.back() != candidate)
      soup.side_files.push_back(candidate);
    struct stat status{};
    if (stat(candidate.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (status.st_size == 0 || access(candidate.c_str(), R_OK) != 0) continue;
    check_mesh_limit(candidate, status.st_size, max_mesh_file_bytes, "bytes");
    return Input(candidate);
  }
  return std::nullopt;
}

std::optional<Input> open_buffer_file(const std::string& path, std::string_view name, Soup& soup) {
  std::optional<Input> file = open_side_file(path, name, soup);
  if (file) {
    warn_if_outside(path, *file, "buffer", soup);
    allow_child_input(file->bytes().size());
  }
  return file;
}

std::int32_t add_texture(std::string_view name, std::string_view bytes, Soup& soup) {
  std::vector<Texture>& textures = soup.surface.textures;
  std::int64_t total = std::ssize(bytes);
  for (std::int32_t i = 0; i < std::ssize(textures); ++i) {
    const std::vector<std::uint8_t>& kept = textures[i].bytes;
    if (std::string_view(reinterpret_cast<const char*>(kept.data()), kept.size()) == bytes)
      return i;
    total += std::ssize(kept);
  }
  const std::string_view media_type = media_type_of(name, bytes);
  if (media_type.empty() || total > max_texture_bytes) {
    warn_once(soup,
              fmt::format("the texture {} is left out: {}", quoted_word(file_name_in(name)),
                          media_type.empty() ? "it is not an image of a known kind; save it as PNG"
                                             : "the textures pass 512 MiB; make them smaller"));
    return -1;
  }
  textures.push_back({file_name_in(name), std::string(media_type), {bytes.begin(), bytes.end()}});
  return static_cast<std::int32_t>(textures.size() - 1);
}

std::int32_t add_texture_file(const std::string& path, std::string_view name, Soup& soup,
                              const std::string& library) {
  if (const auto file = open_side_file(library.empty() ? path : library, name, soup)) {
    const std::int32_t texture = add_texture(name, file->bytes(), soup);
    if (texture >= 0) warn_if_outside(path, *file, "texture", soup);
    return texture;
  }
  warn_once(soup, fmt::format("the texture {} is missing; to keep it, put it beside the mesh",
                              quoted_word(file_name_in(name))));
  return -1;
}

std::string_view texture_extension(std::string_view media_type) {
  const auto* format = std::ranges::find(texture_formats, media_type, &ImageFormat::media_type);
  return format != texture_formats.end() ? format->extension : ".bin";
}

}  // namespace kiln

#include "io/mesh/side_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/error.h"
#include "io/mesh/limits.h"
#include "io/mesh/text_cursor.h"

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

std::string_view last_path_part(std::string_view name) {
  return name.substr(name.find_last_of("/\\") + 1);
}

std::string printable_line(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string line(text.substr(0, longest));
  for (char& c : line) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  return line;
}

}  // namespace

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
  const std::size_t slash = path.rfind('/');
  const std::string folder = slash == std::string::npos ? "./" : path.substr(0, slash + 1);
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
              fmt::format("the texture {} is left out: {}", quoted_word(name),
                          media_type.empty() ? "it is not an image of a known kind; save it as PNG"
                                             : "the textures pass 512 MiB; make them smaller"));
    return -1;
  }
  textures.push_back(
      {std::string(last_path_part(name)), std::string(media_type), {bytes.begin(), bytes.end()}});
  return static_cast<std::int32_t>(textures.size() - 1);
}

std::int32_t add_texture_file(const std::string& path, std::string_view name, Soup& soup) {
  if (const auto file = open_side_file(path, name, soup))
    return add_texture(name, file->bytes(), soup);
  warn_once(soup, fmt::format("the texture {} is missing; to keep it, put it beside the mesh",
                              quoted_word(last_path_part(name))));
  return -1;
}

std::string_view texture_extension(std::string_view media_type) {
  const auto* format = std::ranges::find(texture_formats, media_type, &ImageFormat::media_type);
  return format != texture_formats.end() ? format->extension : ".bin";
}

}  // namespace kiln

#include "io/mesh/mesh_file.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "io/asset/asset_file.h"
#include "io/mesh/limits.h"
#include "io/mesh/readers.h"
#include "io/mesh/side_files.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

constexpr std::size_t mesh_sniff_size = 4096;

/// Zeros at the very end are padding.
bool looks_binary(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return false;
  const std::string_view start = bytes.substr(0, mesh_sniff_size);
  const std::size_t zero = start.find('\0');
  return zero != std::string_view::npos &&
         (zero <= 84 || start.find_first_not_of('\0', zero) != std::string_view::npos);
}

[[noreturn]] void throw_unknown_mesh_format(const std::string& path, const std::string& what) {
  throw InputError({path}, what, "give a mesh as OBJ, STL, PLY, OFF, glTF, GLB, 3MF, FBX or DAE");
}

/// A ZIP archive has the names of its parts as plain text.
bool is_3mf_archive(std::string_view bytes, const std::string& path) {
  return bytes.starts_with("PK\x03\x04") &&
         (ends_in_keyword(path, ".3mf") || bytes.find(".model") != std::string_view::npos);
}

/// Files that people mistake for the mesh itself.
void refuse_mesh_wrappers(std::string_view bytes, const std::string& path) {
  if (bytes.starts_with("version https://git-lfs")) {
    throw InputError({path}, "this is a Git LFS pointer, not the mesh", "run git lfs pull");
  }
  for (const std::string_view signature :
       {"\x1f\x8b", "PK\x03\x04", "\x28\xb5\x2f\xfd", "\xfd\x37zXZ"}) {
    if (bytes.starts_with(signature)) {
      throw InputError({path}, "this is a compressed file or an archive, not a mesh",
                       "unpack it, or pipe it through zcat");
    }
  }
}

bool is_off_keyword(std::string_view word) {
  const std::string_view letters = word.substr(0, word.find_first_of("0123456789", 1));
  return letters.size() <= 7 && ends_in_keyword(letters, "off");
}

bool has_obj_vertex(std::string_view text) {
  for (TextCursor cursor(text, ""); !cursor.at_end(); cursor.next_line()) {
    if (is_keyword(cursor.word(), "v") && parse_mesh_number(cursor.word())) return true;
  }
  return false;
}

Soup read_text_mesh(std::string_view text, const std::string& path) {
  const std::string_view first = TextCursor(text, path).word_on_any_line();
  const auto starts_with_mention_of = [&](std::string_view word) {
    return text.substr(0, 16 * mesh_sniff_size).find(word) != std::string_view::npos;
  };
  if (is_keyword(first, "ply")) return read_ply(text, path);
  if (is_keyword(first.substr(0, 5), "solid") || is_keyword(first, "facet"))
    return read_ascii_stl(text, path);
  if (is_off_keyword(first)) return read_off(text, path);
  if (first.starts_with('{') &&
      (text.find("\"asset\"") != std::string_view::npos || ends_in_keyword(path, ".gltf"))) {
    return read_guarded(text, path, "gltf");
  }
  if (first.starts_with('<')) {
    if (starts_with_mention_of("<COLLADA")) return read_guarded(text, path, "dae");
    throw_unknown_mesh_format(
        path, "this is HTML or XML, and not a mesh; a download may have saved a web page");
  }
  if (starts_with_mention_of("FBXHeaderExtension")) return read_guarded(text, path, "fbx");
  if (first.empty()) return {};
  if (has_obj_vertex(text) || ends_in_keyword(path, ".obj")) return read_obj(text, path);
  throw_unknown_mesh_format(path, "this is not a mesh: it starts with " + quoted_word(first));
}

Soup read_any_mesh(std::string_view bytes, const std::string& path) {
  if (has_binary_stl_size(bytes)) return read_binary_stl(bytes, path);
  if (is_3mf_archive(bytes, path)) return read_guarded(bytes, path, "3mf");
  refuse_mesh_wrappers(bytes, path);
  if (bytes.starts_with("glTF")) return read_guarded(bytes, path, "gltf");
  if (bytes.starts_with("Kaydara FBX Binary")) return read_guarded(bytes, path, "fbx");
  if (is_keyword(TextCursor(bytes.substr(0, 16), path).word(), "ply") &&
      bytes.substr(0, mesh_sniff_size).find("binary_") != std::string_view::npos) {
    return read_ply(bytes, path);
  }
  if (!looks_binary(bytes)) {
    std::string storage;
    return read_text_mesh(as_plain_text(bytes, storage), path);
  }
  if (starts_like_binary_stl(bytes) || ends_in_keyword(path, ".stl"))
    return read_binary_stl(bytes, path);
  throw_unknown_mesh_format(path, "this is not a mesh in a known format");
}

Soup soup_of_asset(Asset asset) {
  Soup soup{.mesh = {.triangles = std::move(asset.mesh.triangles)},
            .surface = std::move(asset.surface)};
  remove_absolute_paths(soup.surface);
  soup.mesh.vertices.reserve(asset.mesh.vertices.size());
  for (const Vec3f& vertex : asset.mesh.vertices) soup.mesh.vertices.push_back(to_double(vertex));
  return soup;
}

}  // namespace

Soup read_mesh_bytes(std::string_view bytes, const std::string& path) {
  if (bytes.empty()) throw InputError({path}, "the file is empty", "save or copy it again");
  check_mesh_limit(path, std::ssize(bytes), max_mesh_file_bytes, "bytes");
  Soup soup = read_any_mesh(bytes, path);
  for (const std::string& file : soup.side_files) note_input(file);  // A child may have read them.
  if (soup.mesh.triangles.empty()) {
    throw InputError(
        {path}, "there are no triangles in the file",
        "export the model with its faces; a point cloud must first be given a surface");
  }
  remove_absolute_paths(soup.surface);
  return soup;
}

Soup read_mesh(const Input& input) {
  if (file_kind(input) != FileKind::other) return soup_of_asset(read_asset(input));
  return read_mesh_bytes(input.bytes(), input.name());
}

bool has_mesh_extension(std::string_view path) {
  constexpr std::array extensions{".obj", ".stl", ".ply", ".off", ".gltf",
                                  ".glb", ".3mf", ".fbx", ".dae"};
  return std::ranges::any_of(extensions,
                             [&](const char* end) { return ends_in_keyword(path, end); });
}

void refuse_mesh_extension(const std::string& output) {
  if (!has_mesh_extension(output)) return;
  throw InputError({output}, "that is the name of a mesh, and this command writes HDF5",
                   "end the name in .h5; for OBJ, STL, PLY or GLB, leave -o out and add "
                   "'| kiln export -o FILE'");
}

Input open_mesh_file(const std::string& path) { return Input(path, max_mesh_file_bytes); }

Soup read_mesh_file(const std::string& path) { return read_mesh(open_mesh_file(path)); }

}  // namespace kiln

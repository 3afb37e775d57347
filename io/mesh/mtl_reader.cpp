#include "io/mesh/mtl_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/mesh/side_files.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

float mtl_fraction(std::string_view word, float fallback) {
  const double value = parse_mesh_number(word).value_or(fallback);
  return is_finite(value) ? static_cast<float>(clamp(value, 0.0, 1.0)) : fallback;
}

/// The file name of a map, which may have spaces, and follows options such as "-s 1 1 1".
std::string_view mtl_map_name(TextCursor& cursor) {
  while (TextCursor(cursor).word().starts_with('-')) {
    cursor.word();
    cursor.word();
    while (parse_mesh_number(TextCursor(cursor).word())) cursor.word();
  }
  std::string_view name = cursor.rest_of_line();
  if (name.size() > 1 && name.front() == '"' && name.back() == '"')
    name = name.substr(1, name.size() - 2);
  return name;
}

void read_mtl_statement(std::string_view key, TextCursor& cursor, const std::string& path,
                        const std::string& library, SurfaceMaterial& material, Soup& soup) {
  auto& color = material.base_color;
  if (is_keyword(key, "kd")) {
    color[0] = mtl_fraction(cursor.word(), 1);
    color[1] = mtl_fraction(cursor.word(), color[0]);
    color[2] = mtl_fraction(cursor.word(), color[0]);
  } else if (is_keyword(key, "d")) {
    color[3] = mtl_fraction(cursor.word(), 1);
  } else if (is_keyword(key, "pm")) {
    material.metallic = mtl_fraction(cursor.word(), 0);
  } else if (is_keyword(key, "pr")) {
    material.roughness = mtl_fraction(cursor.word(), 1);
  } else if (is_keyword(key, "map_kd")) {
    material.base_color_texture = add_texture_file(path, mtl_map_name(cursor), soup, library);
  } else if (is_keyword(key, "norm") || is_keyword(key, "map_bump")) {
    material.normal_texture = add_texture_file(path, mtl_map_name(cursor), soup, library);
  }
}

bool read_material_library(const std::string& path, std::string_view name, Soup& soup) {
  const std::optional<Input> file = open_side_file(path, name, soup);
  if (!file) return false;
  std::map<std::string_view, SurfaceMaterial*> used;
  for (SurfaceMaterial& material : soup.surface.materials) used[material.name] = &material;
  std::string storage;
  SurfaceMaterial* material = nullptr;
  for (TextCursor cursor(as_plain_text(file->bytes(), storage), file->name()); !cursor.at_end();
       cursor.next_line()) {
    const std::string_view key = cursor.word();
    if (is_keyword(key, "newmtl")) {
      const auto found = used.find(cursor.rest_of_line());
      material = found != used.end() ? found->second : nullptr;
    } else if (material != nullptr) {
      read_mtl_statement(key, cursor, path, file->name(), *material, soup);
    }
  }
  return true;
}

}  // namespace

void read_material_libraries(const std::string& path, std::string_view names, Soup& soup) {
  // Spaces may be part of one name, or lie between several.
  if (read_material_library(path, names, soup)) return;
  bool found = false;
  TextCursor cursor(names, path);
  for (auto name = cursor.word(); !name.empty() && name != names; name = cursor.word()) {
    found = read_material_library(path, name, soup) || found;
  }
  if (found) return;
  soup.warnings.push_back(fmt::format(
      "the material library {} is missing; to keep colours and textures, put it beside the mesh",
      quoted_word(file_name_in(names))));
}

}  // namespace kiln

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/mesh/limits.h"
#include "io/mesh/mtl_reader.h"
#include "io/mesh/readers.h"
#include "io/mesh/soup_builder.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

/// The first word of a line. Files that were joined together have byte order marks inside.
std::string_view obj_keyword(TextCursor& cursor) {
  std::string_view key = cursor.word();
  if (key.starts_with("\xef\xbb\xbf")) key.remove_prefix(3);
  return key.starts_with('#') ? std::string_view() : key;
}

/// Reads the vertices first, because a face may name one that comes after it.
class ObjReader {
 public:
  ObjReader(std::string_view text, const std::string& path)
      : text_(text), path_(path), builder_(path) {}

  Soup read() && {
    for (TextCursor cursor(text_, path_); !cursor.at_end(); cursor.next_line())
      read_vertex_data(cursor);
    for (TextCursor cursor(text_, path_); !cursor.at_end(); cursor.next_line())
      read_element(cursor);
    Soup soup = std::move(builder_).finish();
    if (!soup.surface.materials.empty()) {
      for (const std::string_view names : libraries_) read_material_libraries(path_, names, soup);
    }
    if (unknown_lines_ > 0) {
      soup.warnings.push_back(fmt::format(
          "{} line{} not understood and ignored; the first starts with {}", unknown_lines_,
          unknown_lines_ == 1 ? " is" : "s are", quoted_word(first_unknown_)));
    }
    return soup;
  }

 private:
  void read_vertex_data(TextCursor& cursor) {
    // Exporters write "nan" and "-1.#IND" for normals that they could not work out.
    const auto lenient = [&] {
      return static_cast<float>(parse_mesh_number(cursor.word()).value_or(0));
    };
    const std::string_view key = obj_keyword(cursor);
    if (is_keyword(key, "v")) {
      builder_.add_vertex({cursor.coordinate(cursor.word()), cursor.coordinate(cursor.word()),
                           cursor.coordinate(cursor.word())});
    } else if (is_keyword(key, "vt")) {
      uvs_.push_back({lenient(), lenient()});
      check_mesh_limit(path_, std::ssize(uvs_), max_mesh_vertices, "UVs");
    } else if (is_keyword(key, "vn")) {
      normals_.push_back({lenient(), lenient(), lenient()});
      check_mesh_limit(path_, std::ssize(normals_), max_mesh_vertices, "normals");
    }
  }

  void read_element(TextCursor& cursor) {
    constexpr std::size_t max_libraries = 64;
    const std::string_view key = obj_keyword(cursor);
    if (is_keyword(key, "v")) {
      ++vertices_seen_;
    } else if (is_keyword(key, "f") || is_keyword(key, "fo")) {
      read_face(cursor);
    } else if (is_keyword(key, "vt")) {
      ++uvs_seen_;
    } else if (is_keyword(key, "vn")) {
      ++normals_seen_;
    } else if (is_keyword(key, "l")) {
      builder_.ignore_lines(1);
    } else if (is_keyword(key, "p")) {
      while (!cursor.word().empty()) builder_.ignore_points(1);
    } else if (is_keyword(key, "usemtl")) {
      use_material(cursor.rest_of_line());
    } else if (is_keyword(key, "mtllib")) {
      const std::string_view names = cursor.rest_of_line();
      if (libraries_.size() < max_libraries && std::ranges::count(libraries_, names) == 0)
        libraries_.push_back(names);
    } else if (!key.empty() && !is_grouping(key) && unknown_lines_++ == 0) {
      first_unknown_ = key;
    }
  }

  static bool is_grouping(std::string_view key) {
    return is_keyword(key, "g") || is_keyword(key, "o") || is_keyword(key, "s") || key == "mg" ||
           key == "usemap";
  }

  void use_material(std::string_view name) {
    std::vector<SurfaceMaterial>& materials = builder_.soup().surface.materials;
    const auto [entry, is_new] =
        material_numbers_.try_emplace(name, static_cast<std::int32_t>(materials.size()));
    if (is_new) materials.push_back({.name = std::string(name)});
    check_mesh_limit(path_, std::ssize(materials), max_mesh_materials, "materials");
    material_ = entry->second;
  }

  void read_face(TextCursor& cursor) {
    corners_.clear();
    for (std::string_view word = cursor.word(); !word.empty(); word = cursor.word()) {
      corners_.push_back(read_corner(word.substr(0, word.find('#')), cursor));
      check_mesh_limit(path_, std::ssize(corners_), max_mesh_triangles, "triangles");
      if (word.find('#') != std::string_view::npos) break;
    }
    if (corners_.size() < 3 && cursor.at_end()) {
      cursor.fail("the file is cut short: it ends inside a face", "copy or export it again");
    }
    builder_.add_polygon(corners_, material_);
  }

  /// "v", "v/vt", "v//vn" or "v/vt/vn". A UV or normal that is not there is done without.
  PolygonCorner read_corner(std::string_view word, const TextCursor& cursor) const {
    const auto next_index = [&]() -> std::int64_t {
      const std::string_view part = word.substr(0, word.find('/'));
      word.remove_prefix(min(part.size() + 1, word.size()));
      return part.empty() ? 0 : cursor.integer(part);
    };
    const auto resolve = [](std::int64_t index, std::int64_t seen) {
      return index < 0 ? seen + index : index - 1;
    };
    const std::int64_t named = next_index();
    const std::int64_t vertex = resolve(named, vertices_seen_);
    if (vertex < 0 || vertex >= builder_.vertex_count()) {
      cursor.fail(fmt::format("a face names vertex {} of {} (indices start at 1)", named,
                              builder_.vertex_count()));
    }
    PolygonCorner corner{static_cast<std::int32_t>(vertex)};
    if (word.empty()) return corner;
    const std::int64_t uv = resolve(next_index(), uvs_seen_);
    if (uv >= 0 && uv < std::ssize(uvs_)) corner.uv = uvs_[uv];
    const std::int64_t normal = resolve(next_index(), normals_seen_);
    if (normal >= 0 && normal < std::ssize(normals_)) corner.normal = normals_[normal];
    return corner;
  }

  std::string_view text_;
  const std::string& path_;
  SoupBuilder builder_;
  std::vector<std::array<float, 2>> uvs_;
  std::vector<Vec3f> normals_;
  std::int64_t vertices_seen_ = 0;  ///< Negative indices count back from these.
  std::int64_t uvs_seen_ = 0;
  std::int64_t normals_seen_ = 0;
  std::vector<PolygonCorner> corners_;
  std::map<std::string_view, std::int32_t> material_numbers_;
  std::int32_t material_ = -1;
  std::vector<std::string_view> libraries_;
  std::int64_t unknown_lines_ = 0;
  std::string_view first_unknown_;
};

}  // namespace

Soup read_obj(std::string_view text, const std::string& path) {
  return ObjReader(text, path).read();
}

}  // namespace kiln

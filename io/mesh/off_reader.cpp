#include <fmt/core.h>

#include "io/mesh/limits.h"
#include "io/mesh/readers.h"
#include "io/mesh/soup_builder.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

/// The first word of the next item; fails if the file ends before all that it declares.
std::string_view first_off_word(TextCursor& cursor, std::int64_t declared, std::int64_t present,
                                std::string_view things) {
  const std::string_view word = cursor.word_on_any_line();
  if (word.empty()) {
    cursor.fail(
        fmt::format("the file is cut short: {} {} declared, {} present", declared, things, present),
        "copy or export it again");
  }
  return word;
}

}  // namespace

Soup read_off(std::string_view text, const std::string& path) {
  TextCursor cursor(text, path);
  const std::string_view magic = cursor.word_on_any_line();
  const std::size_t letters = std::min(magic.find_first_of("0123456789", 1), magic.size());
  if (magic[0] == '4' || magic[0] == 'n' || is_keyword(TextCursor(cursor).word(), "binary")) {
    cursor.fail("only three-dimensional text OFF is read", "export the model as PLY");
  }
  // ModelNet's files have no space between OFF and the first count.
  const std::int64_t vertex_count =
      cursor.integer(letters < magic.size() ? magic.substr(letters) : cursor.word_on_any_line());
  const std::int64_t face_count = cursor.integer(cursor.word_on_any_line());
  if (vertex_count < 0 || face_count < 0) cursor.fail("a count is negative");
  check_mesh_limit(path, vertex_count, max_mesh_vertices, "vertices");
  check_mesh_limit(path, face_count, max_mesh_triangles, "triangles");

  SoupBuilder builder(path);
  const bool has_normals = magic.substr(0, letters).ends_with("NOFF");
  std::vector<Vec3f> normals;
  for (std::int64_t v = 0; v < vertex_count; ++v) {
    cursor.next_line();
    builder.add_vertex({cursor.coordinate(first_off_word(cursor, vertex_count, v, "vertices")),
                        cursor.coordinate(cursor.word()), cursor.coordinate(cursor.word())});
    if (!has_normals) continue;
    normals.push_back(to_float(Vec3d{cursor.number(cursor.word()), cursor.number(cursor.word()),
                                     cursor.number(cursor.word())}));
  }
  std::vector<PolygonCorner> corners;
  for (std::int64_t f = 0; f < face_count; ++f) {
    cursor.next_line();
    corners.clear();
    const std::int64_t count = cursor.integer(first_off_word(cursor, face_count, f, "faces"));
    if (count < 0) cursor.fail("a count is negative");
    for (std::int64_t k = 0; k < count; ++k) {
      const std::int64_t index = cursor.integer(cursor.word());
      if (index < 0 || index >= vertex_count) {
        cursor.fail(
            fmt::format("a face names vertex {} of {} (indices start at 0)", index, vertex_count));
      }
      corners.push_back({static_cast<std::int32_t>(index)});
      if (has_normals) corners.back().normal = normals[index];
    }
    builder.add_polygon(corners);
  }
  cursor.next_line();
  if (!cursor.word_on_any_line().empty()) {
    builder.soup().warnings.push_back(
        fmt::format("the text after the {} faces that the header declares is ignored", face_count));
  }
  return std::move(builder).finish();
}

}  // namespace kiln

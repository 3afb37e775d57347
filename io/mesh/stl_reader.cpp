#include <fmt/core.h>

#include <cstring>

#include "cook/vertex_merger.h"
#include "core/error.h"
#include "io/mesh/limits.h"
#include "io/mesh/readers.h"
#include "io/mesh/soup_builder.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

constexpr std::int64_t stl_header_size = 84;
constexpr std::int64_t stl_facet_size = 50;

/// A normal, three corners and two spare bytes.
const char* stl_facet(std::string_view bytes, std::int64_t facet) {
  return bytes.data() + stl_header_size + facet * stl_facet_size;
}

std::int64_t declared_stl_facets(std::string_view bytes) {
  std::uint32_t count = 0;
  std::memcpy(&count, bytes.data() + stl_header_size - sizeof count, sizeof count);
  return count;
}

std::int64_t checked_stl_facets(std::string_view bytes, const std::string& path, Soup& soup) {
  if (std::ssize(bytes) < stl_header_size) {
    throw InputError({path}, "the file is cut short: a binary STL has at least 84 bytes",
                     "copy or export it again");
  }
  const std::int64_t declared = declared_stl_facets(bytes);
  const std::int64_t body = std::ssize(bytes) - stl_header_size;
  const std::int64_t present = body / stl_facet_size;
  const std::string counts = fmt::format("{} triangles declared, {} present", declared, present);
  if (declared > present) {
    throw InputError({path}, "the file is cut short: " + counts, "copy or export it again");
  }
  const std::string_view rest = bytes.substr(stl_header_size + declared * stl_facet_size);
  if (rest.empty()) return declared;
  const bool is_padding = rest.find_first_not_of(rest[0]) == std::string_view::npos;
  if (body % stl_facet_size != 0 || is_padding) {
    soup.warnings.push_back(
        fmt::format("{} trailing byte{} ignored", rest.size(), rest.size() == 1 ? "" : "s"));
    return declared;
  }
  // A program that writes to a pipe cannot go back to fill in the count.
  soup.warnings.push_back(counts + "; all are read");
  return present;
}

}  // namespace

bool has_binary_stl_size(std::string_view bytes) {
  return std::ssize(bytes) >= stl_header_size &&
         std::ssize(bytes) == stl_header_size + declared_stl_facets(bytes) * stl_facet_size;
}

bool starts_like_binary_stl(std::string_view bytes) {
  if (std::ssize(bytes) < stl_header_size + stl_facet_size) return false;
  Vec3f first_normal;
  std::memcpy(&first_normal, stl_facet(bytes, 0), sizeof first_normal);
  const float normal = length_squared(first_normal);
  const std::int64_t declared = declared_stl_facets(bytes);
  const std::int64_t present = (std::ssize(bytes) - stl_header_size) / stl_facet_size;
  return abs(normal - 1) < 0.01F ||
         (declared > 0 && (declared == present || (normal == 0 && declared <= max_mesh_triangles)));
}

Soup read_binary_stl(std::string_view bytes, const std::string& path) {
  constexpr std::int64_t batch = 128;
  Soup soup;
  const std::int64_t count = checked_stl_facets(bytes, path, soup);
  check_mesh_limit(path, count, max_mesh_triangles, "triangles");
  soup.listed_vertices = 3 * count;
  soup.mesh.triangles.reserve(count);
  VertexMerger merger(count / 2);
  std::array<Vec3f, 3 * batch> corners;
  std::array<std::int32_t, 3 * batch> numbers;
  for (std::int64_t first = 0; first < count; first += batch) {
    const std::int64_t facets = min(batch, count - first);
    for (std::int64_t i = 0; i < facets; ++i) {
      std::memcpy(&corners[3 * i], stl_facet(bytes, first + i) + sizeof(Vec3f), 3 * sizeof(Vec3f));
    }
    merger.add(std::span(corners).first(3 * facets), numbers.data());
    check_mesh_limit(path, std::ssize(merger), max_mesh_vertices, "vertices");
    for (std::int64_t i = 0; i < 3 * facets; i += 3) {
      if (!is_finite(corners[i]) || !is_finite(corners[i + 1]) || !is_finite(corners[i + 2])) {
        throw InputError(
            {path}, fmt::format("a coordinate of triangle {} is not finite", first + i / 3 + 1),
            "export the model again");
      }
      soup.mesh.triangles.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
    }
  }
  const std::vector<Vec3f> vertices = std::move(merger).take();
  soup.mesh.vertices.reserve(vertices.size());
  for (const Vec3f& vertex : vertices) soup.mesh.vertices.push_back(to_double(vertex));
  return soup;
}

Soup read_ascii_stl(std::string_view text, const std::string& path) {
  TextCursor cursor(text, path);
  SoupBuilder builder(path);
  std::vector<PolygonCorner> corners;
  bool is_inside_solid = false;
  for (auto word = cursor.word_on_any_line(); !word.empty(); word = cursor.word_on_any_line()) {
    if (is_keyword(word, "vertex")) {
      corners.push_back({builder.vertex_count()});
      Vec3d position{};
      for (int axis = 0; axis < 3; ++axis)
        position[axis] = cursor.coordinate(cursor.word_on_any_line());
      builder.add_vertex(position);
    } else if (is_keyword(word, "endloop") || is_keyword(word, "endfacet") ||
               is_keyword(word, "end") || is_keyword(word, "facet")) {
      if (corners.size() == 1 || corners.size() == 2)
        cursor.fail("a facet has fewer than 3 vertices");
      builder.add_polygon(corners);
      corners.clear();
      is_inside_solid = !is_keyword(word, "end") || !is_keyword(cursor.word(), "solid");
    } else if (is_keyword(word.substr(0, 8), "endsolid") || is_keyword(word, "solid")) {
      is_inside_solid = is_keyword(word, "solid");
      // The name may be any words, but some files have no line breaks at all.
      const std::string_view name = TextCursor(cursor).rest_of_line();
      if (name.find(" endfacet") == std::string_view::npos) cursor.rest_of_line();
    }
  }
  if (is_inside_solid || !corners.empty()) {
    cursor.fail("the file is cut short: it has no endsolid", "copy or export it again");
  }
  return std::move(builder).finish();
}

}  // namespace kiln

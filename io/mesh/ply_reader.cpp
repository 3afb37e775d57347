#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "io/mesh/limits.h"
#include "io/mesh/ply_header.h"
#include "io/mesh/readers.h"
#include "io/mesh/side_files.h"
#include "io/mesh/soup_builder.h"

namespace kiln {
namespace {

/// What a property is used for. The first eight index a vertex's values.
enum class PlyRole : std::uint8_t { x, y, z, nx, ny, nz, u, v, texture, unused, indices, uvs };

PlyRole ply_role(const PlyProperty& property) {
  using enum PlyRole;
  constexpr std::array<std::pair<std::string_view, PlyRole>, 16> roles{{{"x", x},
                                                                        {"y", y},
                                                                        {"z", z},
                                                                        {"nx", nx},
                                                                        {"ny", ny},
                                                                        {"nz", nz},
                                                                        {"u", u},
                                                                        {"v", v},
                                                                        {"s", u},
                                                                        {"t", v},
                                                                        {"texture_u", u},
                                                                        {"texture_v", v},
                                                                        {"texnumber", texture},
                                                                        {"vertex_indices", indices},
                                                                        {"vertex_index", indices},
                                                                        {"texcoord", uvs}}};
  for (const auto& [name, role] : roles) {
    if (is_keyword(property.name, name) && property.count_type.has_value() == (role > unused))
      return role;
  }
  return unused;
}

struct PlyItem {
  std::array<double, static_cast<std::size_t>(PlyRole::unused) + 1> values{};
  std::vector<double> indices;
  std::vector<double> uvs;

  double operator[](PlyRole role) const { return values[static_cast<std::size_t>(role)]; }
};

/// The values after the header, in either encoding.
class PlyValues {
 public:
  PlyValues(std::string_view bytes, const PlyHeader& header, TextCursor cursor,
            const std::string& path)
      : rest_(bytes.substr(header.size)),
        encoding_(header.encoding),
        cursor_(std::move(cursor)),
        path_(path) {}

  template <class Visit>
  void for_each_item(const PlyElement& element, const Visit& visit) {
    std::vector<PlyRole> roles;
    roles.reserve(element.properties.size());
    for (const PlyProperty& property : element.properties) roles.push_back(ply_role(property));
    element_ = &element;
    PlyItem item;
    for (items_read_ = 0; items_read_ < element.count && !roles.empty(); ++items_read_) {
      if (is_text()) start_line();
      for (std::size_t p = 0; p < roles.size(); ++p)
        read_property(element.properties[p], roles[p], item);
      visit(item);
    }
  }

  /// Whether a text file holds more than its header declares.
  bool has_text_left() {
    cursor_.next_line();
    return is_text() && !cursor_.word_on_any_line().empty();
  }

  [[noreturn]] void fail(const std::string& cause) const {
    if (is_text()) cursor_.fail(cause, "copy or export it again");
    throw InputError({path_}, cause, "copy or export it again");
  }

 private:
  bool is_text() const { return encoding_ == PlyHeader::Encoding::ascii; }

  /// Each item has a line, which may hold more or fewer colours than the header says.
  void start_line() {
    cursor_.next_line();
    while (!cursor_.at_end() && !cursor_.has_word()) cursor_.next_line();
    if (cursor_.at_end()) fail_as_cut_short();
  }

  void read_property(const PlyProperty& property, PlyRole role, PlyItem& item) {
    if (role == PlyRole::unused && is_text() && !cursor_.has_word()) return;
    if (!property.count_type) {
      item.values[static_cast<std::size_t>(role)] = next(property.type);
      return;
    }
    const double count = next(*property.count_type);
    if (!(count >= 0 && count <= 3 * max_mesh_triangles))
      fail(fmt::format("a list has a length of {}", count));
    std::vector<double>& list = role == PlyRole::indices ? item.indices : item.uvs;
    if (role != PlyRole::unused) list.clear();
    for (auto left = static_cast<std::int64_t>(count); left > 0; --left) {
      const double value = next(property.type);
      if (role != PlyRole::unused) list.push_back(value);
    }
  }

  double next(PlyType type) {
    if (is_text()) {
      const bool spans_lines = element_->name == "tristrips";
      const std::string_view word = spans_lines ? cursor_.word_on_any_line() : cursor_.word();
      if (word.empty() && cursor_.at_end()) fail_as_cut_short();
      return cursor_.number(word);
    }
    if (rest_.size() < type.size) fail_as_cut_short();
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < type.size; ++i) {
      const std::size_t at = encoding_ == PlyHeader::Encoding::big_endian ? i : type.size - 1 - i;
      bits = bits << 8 | static_cast<unsigned char>(rest_[at]);
    }
    rest_.remove_prefix(type.size);
    if (type.kind == PlyType::Kind::unsigned_integer) return static_cast<double>(bits);
    if (type.kind == PlyType::Kind::signed_integer) {
      const std::size_t spare = 64 - 8 * type.size;
      return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
    }
    return type.size == 8 ? std::bit_cast<double>(bits)
                          : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }

  [[noreturn]] void fail_as_cut_short() const {
    std::string things = quoted_word(element_->name) + " elements";
    if (element_->name == "vertex") things = "vertices";
    if (element_->name == "face") things = "faces";
    fail(fmt::format("the file is cut short: {} {} declared, {} present", element_->count, things,
                     items_read_));
  }

  std::string_view rest_;
  PlyHeader::Encoding encoding_;
  TextCursor cursor_;
  const std::string& path_;
  const PlyElement* element_ = nullptr;
  std::int64_t items_read_ = 0;
};

bool has_ply_role(const PlyElement& element, PlyRole role) {
  return std::ranges::any_of(element.properties,
                             [&](const PlyProperty& p) { return ply_role(p) == role; });
}

class PlyReader {
 public:
  PlyReader(const PlyHeader& header, const std::string& path) : path_(path), builder_(path) {
    check_mesh_limit(path, std::ssize(header.textures), max_mesh_materials, "materials");
    for (const std::string_view name : header.textures) {
      const std::int32_t texture = add_texture_file(path, name, builder_.soup());
      builder_.soup().surface.materials.push_back(
          {.name = file_name_in(name), .base_color_texture = texture});
    }
  }

  void read_vertices(const PlyElement& element, PlyValues& values) {
    using enum PlyRole;
    if (!has_ply_role(element, x) || !has_ply_role(element, y) || !has_ply_role(element, z)) {
      throw InputError({path_}, "the vertices lack x, y or z", "export the model again");
    }
    check_mesh_limit(path_, element.count, max_mesh_vertices, "vertices");
    const bool has_normals = has_ply_role(element, nx);
    const bool has_uvs = has_ply_role(element, u) && has_ply_role(element, v);
    values.for_each_item(element, [&](const PlyItem& item) {
      const Vec3d position{item[x], item[y], item[z]};
      if (!is_finite(position))
        values.fail(
            fmt::format("a coordinate of vertex {} is not finite", builder_.vertex_count()));
      builder_.add_vertex(position);
      if (has_normals) normals_.push_back(to_float(Vec3d{item[nx], item[ny], item[nz]}));
      if (has_uvs) uvs_.push_back({static_cast<float>(item[u]), static_cast<float>(item[v])});
    });
  }

  void read_faces(const PlyElement& element, PlyValues& values) {
    check_mesh_limit(path_, element.count, max_mesh_triangles, "triangles");
    std::vector<PolygonCorner> corners;
    values.for_each_item(element, [&](const PlyItem& item) {
      check_mesh_limit(path_, std::ssize(item.indices), max_mesh_triangles, "triangles");
      corners.clear();
      for (const double index : item.indices) corners.push_back(corner(index, values));
      for (std::size_t k = 0; k < corners.size() && item.uvs.size() == 2 * corners.size(); ++k) {
        corners[k].uv = {static_cast<float>(item.uvs[2 * k]),
                         static_cast<float>(item.uvs[2 * k + 1])};
      }
      builder_.add_polygon(corners, material(item));
    });
  }

  /// -1 starts a new strip. Repeated indices only stitch strips together.
  void read_strips(const PlyElement& element, PlyValues& values) {
    values.for_each_item(element, [&](const PlyItem& item) {
      const std::vector<double>& strip = item.indices;
      std::size_t length = 0;
      for (std::size_t k = 0; k < strip.size(); ++k) {
        length = strip[k] == -1 ? 0 : length + 1;
        if (length < 3 || strip[k] == strip[k - 1] || strip[k] == strip[k - 2] ||
            strip[k - 1] == strip[k - 2])
          continue;
        std::array corners{corner(strip[k - 2], values), corner(strip[k - 1], values),
                           corner(strip[k], values)};
        if (length % 2 == 0) std::swap(corners[0], corners[1]);
        builder_.add_polygon(corners, material(item));
      }
    });
  }

  Soup finish() && { return std::move(builder_).finish(); }

 private:
  PolygonCorner corner(double index, const PlyValues& values) const {
    if (!(index >= 0 && index < builder_.vertex_count() && index == std::floor(index))) {
      values.fail(fmt::format("a face names vertex {} of {} (indices start at 0)", index,
                              builder_.vertex_count()));
    }
    PolygonCorner result{static_cast<std::int32_t>(index)};
    if (!uvs_.empty()) result.uv = uvs_[result.vertex];
    if (!normals_.empty()) result.normal = normals_[result.vertex];
    return result;
  }

  std::int32_t material(const PlyItem& item) {
    const double number = item[PlyRole::texture];
    const auto count = static_cast<double>(builder_.soup().surface.materials.size());
    return number >= 0 && number < count ? static_cast<std::int32_t>(number) : -1;
  }

  const std::string& path_;
  SoupBuilder builder_;
  std::vector<std::array<float, 2>> uvs_;
  std::vector<Vec3f> normals_;
};

}  // namespace

Soup read_ply(std::string_view bytes, const std::string& path) {
  TextCursor cursor(bytes, path);
  const PlyHeader header = read_ply_header(bytes, cursor);
  const auto vertices = std::ranges::find_if(
      header.elements, [](const PlyElement& e) { return is_keyword(e.name, "vertex"); });
  if (vertices == header.elements.end()) return {};

  // Faces may come first, so the elements before the vertices are gone through twice.
  PlyReader reader(header, path);
  PlyValues values(bytes, header, cursor, path);
  const auto read_element = [&](const PlyElement& element, PlyValues& from) {
    if (is_keyword(element.name, "face")) return reader.read_faces(element, from);
    if (is_keyword(element.name, "tristrips")) return reader.read_strips(element, from);
    from.for_each_item(element, [](const PlyItem&) {});
  };
  PlyValues from_start = values;
  for (auto e = header.elements.begin(); e != vertices; ++e)
    values.for_each_item(*e, [](const PlyItem&) {});
  reader.read_vertices(*vertices, values);
  for (auto e = header.elements.begin(); e != vertices; ++e) read_element(*e, from_start);
  for (auto e = vertices + 1; e != header.elements.end(); ++e) read_element(*e, values);
  Soup soup = std::move(reader).finish();
  if (values.has_text_left())
    soup.warnings.emplace_back("the text after the elements that the header declares is ignored");
  return soup;
}

}  // namespace kiln

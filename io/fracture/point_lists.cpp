#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/file/file.h"
#include "io/fracture/files.h"
#include "io/fracture/svg.h"
#include "io/text/text_cursor.h"
#include "io/text/unicode.h"
#include "simulate/schema/key.h"

namespace kiln {
namespace {

constexpr std::size_t max_point_file_bytes = std::size_t{256} << 20;

/// Commas part the numbers unless something else does, when they may be decimal commas.
std::vector<std::string_view> fields_of_row(std::string_view line, std::size_t width) {
  const std::vector<std::string_view> spaced = split_words(line, " \t;\"");
  return spaced.size() == width ? spaced : split_words(line, " \t;\",");
}

/// Blank lines part the lists. A heading and comments after # are passed over.
template <std::size_t width>
std::vector<std::vector<std::array<double, width>>> read_point_rows(std::string_view text,
                                                                    const std::string& file,
                                                                    const std::string& remedy) {
  constexpr double farthest = 1e9;
  std::vector<std::vector<std::array<double, width>>> lists(1);
  bool may_be_heading = true;
  for (Location where{file, 1}; !text.empty(); ++where.line) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::vector<std::string_view> fields =
        fields_of_row(line.substr(0, line.find('#')), width);
    if (fields.empty()) {
      if (line.find('#') == std::string_view::npos && !lists.back().empty()) lists.emplace_back();
      continue;
    }
    const auto is_number = [](std::string_view word) {
      return parse_mesh_number(word).has_value();
    };
    if (std::exchange(may_be_heading, false) && std::ranges::none_of(fields, is_number)) continue;
    if (fields.size() != width) {
      throw InputError(where, fmt::format("{} is not {} numbers", quoted_word(line), width),
                       remedy);
    }
    std::array<double, width>& point = lists.back().emplace_back();
    for (std::size_t k = 0; k < width; ++k) {
      point[k] = parse_mesh_number(fields[k]).value_or(2 * farthest);
      if (abs(point[k]) <= farthest) continue;
      throw InputError(where, fmt::format("{} is not a coordinate", quoted_word(fields[k])),
                       remedy);
    }
  }
  if (lists[0].empty()) throw InputError({file}, "the file has no points", remedy);
  return lists;
}

}  // namespace

std::vector<Vec3d> read_sites(const std::string& path) {
  const Input input(path, max_point_file_bytes);
  std::vector<Vec3d> sites;
  for (const auto& list :
       read_point_rows<3>(to_clean_text(input.bytes(), input.name()), input.name(),
                          "write a site a line: x y z, in metres")) {
    for (const auto& [x, y, z] : list) sites.push_back({x, y, z});
  }
  return sites;
}

Drawing read_drawing(const std::string& path) {
  const Input input(path, max_point_file_bytes);
  if (input.bytes().starts_with("\x89PNG") || input.bytes().starts_with("\xff\xd8")) {
    throw InputError({input.name()}, "a cutout is made of lines, and this is a picture",
                     "trace it to SVG, or list its points");
  }
  const std::string text = to_clean_text(input.bytes(), input.name());
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first != std::string::npos && text[first] == '<') return read_svg(text, input.name());
  return read_point_rows<2>(
      text, input.name(),
      "give an SVG file, or a point a line (two numbers from 0 to 1) with a blank line after each "
      "stroke");
}

}  // namespace kiln

#include "io/mesh/plain_collada.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/text/text_cursor.h"

namespace kiln {
namespace {

std::string_view without_outer_space(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

/// Removes all up to and with `end`, or all there is, and returns that.
std::string_view take_through(std::string_view& text, std::string_view end) {
  const std::size_t at = text.find(end);
  const std::string_view taken =
      text.substr(0, at == std::string_view::npos ? at : at + end.size());
  text.remove_prefix(taken.size());
  return taken;
}

bool is_xml_tag(std::string_view tag, std::string_view name) {
  return tag.substr(1, tag.find_first_of(" \t\r\n/>", 2) - 1) == name;
}

/// Empty if the tag has none.
std::string_view xml_attribute(std::string_view tag, std::string_view name) {
  while (!tag.empty()) {
    std::string_view key = take_through(tag, "=");
    key = without_outer_space(key.substr(0, key.size() - 1));
    const std::size_t quote = tag.find_first_of("\"'");
    if (quote == std::string_view::npos) break;
    const std::string_view mark = tag.substr(quote, 1);
    tag.remove_prefix(quote + 1);
    const std::string_view value = take_through(tag, mark);
    if (key.substr(key.find_last_of(" \t\r\n") + 1) == name)
      return without_outer_space(value.substr(0, value.size() - 1));
  }
  return {};
}

/// The text before the next tag. Assimp stops reading numbers at a comment.
std::string take_xml_value(std::string_view& text) {
  std::string value;
  while (true) {
    const std::size_t tag = std::min(text.find('<'), text.size());
    value += text.substr(0, tag);
    text.remove_prefix(tag);
    if (!text.starts_with("<!--")) return std::string(without_outer_space(value));
    take_through(text, "-->");
  }
}

std::string plain_up_axis(std::string_view value, Soup& soup) {
  for (const char* axis : {"X", "Y", "Z"}) {
    const std::string lower(1, static_cast<char>(*axis - 'A' + 'a'));
    if (is_keyword(value, lower) || is_keyword(value, lower + "_up"))
      return axis + std::string("_UP");
  }
  if (!value.empty()) {
    soup.warnings.push_back(
        fmt::format("the up axis {} is not known, so Y is taken; give --up", quoted_word(value)));
  }
  return "Y_UP";
}

std::string plain_unit_tag(std::string_view tag, Soup& soup) {
  const std::string_view value = xml_attribute(tag, "meter");
  double metres = value.empty() ? 1 : parse_mesh_number(value).value_or(0);
  if (!(metres > 1e-30 && metres < 1e30)) {
    soup.warnings.push_back(
        fmt::format("the unit {} is not a positive number, so metres are taken; give --unit",
                    quoted_word(value)));
    metres = 1;
  }
  return fmt::format("<unit meter=\"{}\"{}", metres, tag.ends_with("/>") ? "/>" : ">");
}

}  // namespace

std::string plain_collada(std::string_view text, Soup& soup) {
  std::string plain;
  plain.reserve(text.size());
  std::string_view first_scene;
  bool names_a_scene = false;
  take_xml_value(text);
  while (!text.empty()) {
    const std::string_view tag = take_through(text, text.starts_with("<![CDATA[") ? "]]>" : ">");
    const std::string value = take_xml_value(text);
    if (is_xml_tag(tag, "visual_scene") && first_scene.empty())
      first_scene = xml_attribute(tag, "id");
    names_a_scene = names_a_scene || is_xml_tag(tag, "instance_visual_scene");
    if (is_xml_tag(tag, "/COLLADA") && !names_a_scene && !first_scene.empty())
      plain += fmt::format("<scene><instance_visual_scene url=\"#{}\"/></scene>", first_scene);
    plain += is_xml_tag(tag, "unit") ? plain_unit_tag(tag, soup) : tag;
    const bool has_axis = is_xml_tag(tag, "up_axis") && !tag.ends_with("/>");
    plain += has_axis ? plain_up_axis(value, soup) : value;
  }
  return plain;
}

}  // namespace kiln

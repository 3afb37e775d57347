#include "io/xml_document.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <algorithm>

#include "core/error.h"

namespace kiln {
namespace {

/// tinyxml2 compares each attribute with all before it.
constexpr int most_xml_attributes = 100;

/// Where the next `end` ends, or else the text.
std::size_t position_past(std::string_view text, std::size_t at, std::string_view end) {
  const std::size_t found = text.find(end, at);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

void check_attribute_counts(std::string_view text, const std::string& file) {
  for (std::size_t at = 0; (at = position_past(text, at, "<")) < text.size();) {
    const std::string_view tag = text.substr(at);
    if (tag.starts_with('!') || tag.starts_with('?')) {
      const char* end = tag.starts_with("!--") ? "-->" : tag.starts_with("![CDATA[") ? "]]>" : ">";
      at = position_past(text, at, tag.starts_with('?') ? "?>" : end);
      continue;
    }
    for (int count = 0; (at = text.find_first_of("\"'>", at)) < text.size() && text[at] != '>';) {
      if (++count > most_xml_attributes) {
        const auto line = static_cast<int>(1 + std::ranges::count(text.substr(0, at), '\n'));
        throw InputError({file, line},
                         fmt::format("an element has more than {} attributes", most_xml_attributes),
                         "look for a tag that is not closed");
      }
      at = position_past(text, at + 1, text.substr(at, 1));
    }
  }
}

}  // namespace

bool parse_xml(std::string_view text, const std::string& file, tinyxml2::XMLDocument& document) {
  check_attribute_counts(text, file);
  const tinyxml2::XMLError error = document.Parse(text.data(), text.size());
  if (error == tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED) {
    throw InputError({file, document.ErrorLineNum()},
                     fmt::format("elements are nested about {} deep, which is the limit",
                                 TINYXML2_MAX_ELEMENT_DEPTH),
                     "look for tags that are not closed");
  }
  return error == tinyxml2::XML_SUCCESS && document.RootElement() != nullptr;
}

}  // namespace kiln

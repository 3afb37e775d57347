#include "io/text/xml_document.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <algorithm>

#include "core/error.h"
#include "io/text/text_cursor.h"
#include "io/text/unicode.h"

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

/// The encoding that the declaration names. A licence's comment may come before that.
std::string_view declared_xml_encoding(std::string_view bytes) {
  const std::size_t start = position_past(bytes, 0, "<?xml");
  const std::string_view declaration = bytes.substr(start, bytes.find("?>", start) - start);
  const std::size_t quote =
      declaration.find_first_of("\"'", position_past(declaration, 0, "encoding"));
  if (quote == std::string_view::npos) return {};
  return declaration.substr(quote + 1, declaration.find(declaration[quote], quote + 1) - quote - 1);
}

}  // namespace

std::string clean_xml_text(std::string_view bytes, const std::string& file) {
  constexpr std::string_view wide_zero("\0\0", 2);
  while (bytes.ends_with(wide_zero)) bytes.remove_suffix(2);
  // Any other zero than the last is half of a character of UTF-16.
  if (bytes.ends_with('\0') && bytes.find('\0') + 1 == bytes.size()) bytes.remove_suffix(1);

  // An editor that saves as UTF-8 leaves the declaration as it was. A byte order mark shows that,
  // and so does a declaration of UTF-16 that can be read byte by byte.
  const std::string_view declared = declared_xml_encoding(bytes);
  const bool is_utf8 = bytes.starts_with("\xef\xbb\xbf") ||
                       is_keyword(declared.substr(0, 3), "utf") ||
                       ends_in_keyword(declared, "ascii") ||
                       std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; });
  return to_clean_text(bytes, file, std::string(is_utf8 ? "" : declared));
}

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

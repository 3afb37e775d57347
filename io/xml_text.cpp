#include "io/xml_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace kiln {
namespace {

/// The bytes of the character that `text` starts with; 0 if it is not UTF-8 or XML forbids it.
std::size_t xml_character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return lead >= ' ' || lead == '\n' || lead == '\t' ? 1 : 0;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  char32_t code = lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (std::countl_one(static_cast<unsigned char>(byte)) != 1) return 0;
    code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  constexpr std::array<char32_t, 3> shortest_of_size{0x80, 0x800, 0x10000};
  const bool forbidden = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
  return code < shortest_of_size.at(size - 2) || code > 0x10ffff || forbidden ? 0 : size;
}

}  // namespace

std::string xml_text(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t size = xml_character_size(text);
    if (std::string_view("<>&\"").find(text[0]) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(text[0]));
    } else {
      escaped += size == 0 ? "\xef\xbf\xbd" : text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return escaped;
}

}  // namespace kiln

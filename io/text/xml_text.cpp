#include "io/text/xml_text.h"

#include <utf8.h>

#include <algorithm>

namespace kiln {

std::string xml_text(std::string_view text) {
  // utfcpp throws at a character that the end of the text cuts short, so a space comes after it.
  std::u32string characters = utf8::utf8to32(utf8::replace_invalid(std::string(text) + ' '));
  characters.pop_back();
  const auto is_forbidden = [](char32_t c) {
    return (c < ' ' && c != '\n' && c != '\t') || c == 0xfffe || c == 0xffff;
  };
  std::ranges::replace_if(characters, is_forbidden, U'\ufffd');
  return utf8::utf32to8(characters);
}

}  // namespace kiln

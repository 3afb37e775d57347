#include "io/unicode.h"

#include <bit>
#include <cstdint>

#include "core/error.h"
#include "io/mesh/text_cursor.h"

namespace kiln {
namespace {

/// The length of the UTF-8 character that `text` begins with, or 0 if it is not one.
std::size_t utf8_character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (lead < 0xc2 || lead > 0xf4 || length > text.size()) return 0;
  std::uint32_t code = lead & 0x7fU >> length;
  for (std::size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3f);
  }
  const bool overlong = length > 2 && code < (length == 3 ? 0x800U : 0x10000U);
  return overlong || code >> 11 == 0x1b || code > 0x10ffff ? 0 : length;
}

}  // namespace

std::string to_clean_text(std::string_view bytes, const std::string& file) {
  // UTF-16 may lack its byte order mark, and YAML then goes by the zero in the first character.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) {
    return to_clean_text(std::string(bytes[0] == 0 ? "\xfe\xff" : "\xff\xfe").append(bytes), file);
  }
  std::string converted;
  bytes = as_plain_text(bytes, converted);
  if (bytes.ends_with('\x1a')) bytes.remove_suffix(1);  // The end-of-file mark of DOS.

  std::string text;
  text.reserve(bytes.size());
  int line = 1;
  while (!bytes.empty()) {
    if (bytes.starts_with("\r\n")) bytes.remove_prefix(1);
    const char first = bytes[0] == '\r' ? '\n' : bytes[0];
    const std::size_t length = utf8_character_length(bytes);
    if (length == 0 || (length == 1 && first < ' ' && first != '\n' && first != '\t')) {
      throw InputError({file, line}, "this is not UTF-8 or UTF-16 text",
                       "check that it is the right file, and save it as UTF-8");
    }
    text += first;
    if (length > 1) text += bytes.substr(1, length - 1);
    if (first == '\n') ++line;
    bytes.remove_prefix(length);
  }
  return text;
}

}  // namespace kiln

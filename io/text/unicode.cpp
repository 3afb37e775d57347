#include "io/text/unicode.h"

#include <fmt/core.h>
#include <iconv.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include "core/error.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

class Utf8Converter {
 public:
  Utf8Converter(const std::string& encoding, const std::string& file)
      : handle_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(handle_) != -1) return;
    throw InputError({file, 1}, fmt::format("the encoding '{}' is unknown", encoding),
                     "save the file as UTF-8");
  }
  Utf8Converter(const Utf8Converter&) = delete;
  Utf8Converter& operator=(const Utf8Converter&) = delete;
  ~Utf8Converter() { iconv_close(handle_); }

  /// Returns what is left of `bytes` from the first that are no character.
  std::string_view append(std::string_view bytes, std::string& text) {
    char* next = const_cast<char*>(bytes.data());
    std::size_t left = bytes.size();
    for (bool has_more = left > 0; has_more;) {
      char* end = block_.data();
      std::size_t room = block_.size();
      has_more = iconv(handle_, &next, &left, &end, &room) == SIZE_MAX && errno == E2BIG;
      text.append(block_.data(), end);
    }
    return {next, left};
  }

 private:
  iconv_t handle_;
  std::array<char, 1 << 16> block_{};
};

/// UTF-16 may lack its byte order mark, and YAML then goes by the zero in the first character.
std::string unicode_encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  if (bytes.size() < 2 || (bytes[0] == 0) == (bytes[1] == 0)) return "UTF-8";
  return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
}

std::string with_unix_line_ends(std::string_view text) {
  std::string lines;
  lines.reserve(text.size());
  for (std::size_t at = 0; (at = text.find('\r')) != std::string_view::npos;) {
    lines.append(text.substr(0, at)) += '\n';
    text.remove_prefix(at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
  }
  return std::move(lines.append(text));
}

}  // namespace

std::string to_clean_text(std::string_view bytes, const std::string& file,
                          const std::string& encoding) {
  const std::string source = encoding.empty() ? unicode_encoding_of(bytes) : encoding;
  std::string converted;
  bool is_whole = true;
  if (source != "UTF-8") {
    is_whole = Utf8Converter(source, file).append(bytes, converted).empty();
    bytes = converted;
  }
  std::string storage;
  bytes = as_plain_text(bytes, storage);
  if (bytes.ends_with('\x1a')) bytes.remove_suffix(1);  // The end-of-file mark of DOS.

  std::string text = with_unix_line_ends(bytes);
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; };
  const auto fault = utf8::find_invalid(text.begin(), std::ranges::find_if(text, is_control));
  if (is_whole && fault == text.end()) return text;
  throw InputError(
      {file, 1 + static_cast<int>(std::count(text.begin(), fault, '\n'))},
      fmt::format("this is not {} text", encoding.empty() ? "UTF-8 or UTF-16" : encoding),
      "check that it is the right file, and save it as UTF-8");
}

std::string utf8_from_utf16(std::string_view bytes) {
  Utf8Converter converter("UTF-16", "");
  std::string text;
  while ((bytes = converter.append(bytes, text)).size() >= 2) {
    text += "\ufffd";
    bytes.remove_prefix(2);
  }
  return text;
}

}  // namespace kiln

// Bytes into UTF-8 text.
#pragma once

#include <string>
#include <string_view>

namespace kiln {

/// A text file as UTF-8 with no byte order mark and with lines that end in "\n". `encoding` is a
/// name that iconv knows, such as "ISO-8859-1"; without one, the file is UTF-8 or UTF-16. Throws
/// InputError for an unknown encoding, for bytes that are not in it, and for binary data.
std::string to_clean_text(std::string_view bytes, const std::string& file,
                          const std::string& encoding = "");

/// From UTF-16 that begins with its byte order mark. What is no character becomes U+FFFD.
std::string utf8_from_utf16(std::string_view bytes);

}  // namespace kiln

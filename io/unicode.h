#pragma once

#include <string>
#include <string_view>

namespace kiln {

/// A text file as UTF-8 with no byte order mark and with lines that end in "\n", from UTF-8 or
/// UTF-16 with any line ends. Throws InputError for other encodings and for binary data.
std::string to_clean_text(std::string_view bytes, const std::string& file);

}  // namespace kiln

// Phrases that errors, warnings and summaries share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/error.h"

namespace kiln {

/// "1 chunk", "60 chunks". Give `plural` where it is not the noun and an s.
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = "");

/// "file:line:column", as far as it is known; "kiln" stands in for no file.
std::string location_text(const Location& where);

}  // namespace kiln

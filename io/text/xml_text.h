#pragma once

#include <string>
#include <string_view>

namespace kiln {

/// Any bytes as text that XML can hold, for tinyxml2 to escape. What it cannot hold becomes U+FFFD.
std::string xml_text(std::string_view text);

}  // namespace kiln

#pragma once

#include <string>
#include <string_view>

namespace kiln {

/// Escapes text for an element or an attribute. What XML cannot hold becomes U+FFFD.
std::string xml_text(std::string_view text);

}  // namespace kiln

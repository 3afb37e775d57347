#pragma once

#include <string>
#include <string_view>

namespace tinyxml2 {
class XMLDocument;
}

namespace kiln {

/// Returns whether the text is well-formed and has a root. Throws InputError for a limit passed.
bool parse_xml(std::string_view text, const std::string& file, tinyxml2::XMLDocument& document);

}  // namespace kiln

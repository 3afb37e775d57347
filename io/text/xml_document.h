#pragma once

#include <string>
#include <string_view>

namespace tinyxml2 {
class XMLDocument;
}

namespace kiln {

/// The file as to_clean_text() gives it, from the encoding that it declares, and without the zeros
/// that some programs end it with.
std::string clean_xml_text(std::string_view bytes, const std::string& file);

/// Returns whether the text is well-formed and has a root. Throws InputError for a limit passed.
bool parse_xml(std::string_view text, const std::string& file, tinyxml2::XMLDocument& document);

}  // namespace kiln

// Changes that keep an input's syntax, so that it gets past the parser to the checks behind it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln {

/// Makes a number extreme, swaps a word for another of the text, or drops or repeats a line.
std::string mutated_text(std::string text, std::uint64_t seed);

/// That for a text, and one edit more, fewer or changed for a list of edits.
std::string mutated_input(std::string_view input, std::uint64_t seed);

}  // namespace kiln

// Signs that a column is not meant for the input that takes it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/actions/headings.h"

namespace kiln {

/// What the heading says its numbers are, such as "a velocity", if an input with that path and
/// unit takes something else. Otherwise empty.
std::string_view foreign_quantity(const Heading& heading, std::string_view path,
                                  std::string_view unit);

/// Why headings that do not all name inputs may not be in the order of `paths`. Empty if nothing
/// suggests so.
std::string doubt_of_order(std::span<const Heading> headings, std::span<const std::string> paths,
                           std::string_view action);

}  // namespace kiln

// What a column's heading says: a name, a unit, and which input it means.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

struct HeadingUnit {
  std::string_view base;  ///< As inputs spell it, such as "N m". Empty if there is no unit.
  double factor = 1;      ///< Of the base.
};

/// Such as "Force X [kN]", "time (ms)" or "angle_deg".
struct Heading {
  explicit Heading(std::string written);

  std::string text;
  std::vector<std::string> words;  ///< In lower case, and without the unit.
  HeadingUnit unit;
  std::string bracketed;  ///< What the heading ends with in brackets, if it is not empty.
};

/// Lower-case words and numbers, from "forceX", "joint1" or "bodies.cart.force.x" alike.
std::vector<std::string> name_words(std::string_view name);

/// For each input's path, the heading that names it and no other input, or -1 if no one heading
/// does. With `strictly`, a heading may have no word that neither the path nor `action` has.
std::vector<std::int32_t> match_headings(std::span<const Heading> headings,
                                         std::span<const std::string> paths,
                                         std::string_view action, bool strictly);

}  // namespace kiln

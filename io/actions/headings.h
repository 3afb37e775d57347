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

/// Such as "Force X [kN]", "time (ms)", "angle_deg" or "angleDegCmd".
struct Heading {
  explicit Heading(std::string written);

  std::string text;
  std::vector<std::string> words;  ///< In lower case, and without the unit.
  HeadingUnit unit;
  std::string bracketed;  ///< What the heading ends with in brackets, if it is not empty.
};

/// Lower-case words and numbers, from "forceX", "joint1" or "bodies.cart.force.x" alike.
std::vector<std::string> name_words(std::string_view name);

/// Whether the word is one of those that spaces separate in `list`.
bool is_listed(std::string_view word, std::string_view list);

/// For each input's path, the heading that names it and no other input, or -1 if no one heading
/// does. With `strictly`, a heading may have no word that neither the path nor `action` has.
std::vector<std::int32_t> match_headings(std::span<const Heading> headings,
                                         std::span<const std::string> paths,
                                         std::string_view action, bool strictly);

}  // namespace kiln

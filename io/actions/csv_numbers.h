// Numbers in a table's cells, with a decimal point or comma, and with thousands separators.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kiln {

/// What some cells show of how their numbers are written.
struct NumberStyle {
  bool has_numbers = false;
  bool has_decimal_point = false;  ///< A point that cannot separate thousands.
  bool has_decimal_comma = false;  ///< A comma that cannot separate thousands.
  bool has_bare_integers = false;  ///< Such as 950.
  bool has_real_integers = false;  ///< Such as 950.0.

  void note(std::string_view cell);
  void add(const NumberStyle& other);
};

/// The cell with a decimal point and no thousands separators, or as it is if it is no such number.
/// The cells of its column, and then of the table, say what 1,500 is. Empty if they leave a doubt.
std::optional<std::string> plain_number_text(std::string_view cell, const NumberStyle& column,
                                             const NumberStyle& table, char cell_separator);

}  // namespace kiln

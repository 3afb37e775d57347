#include "io/actions/csv_numbers.h"

#include <algorithm>

#include "io/actions/csv_rows.h"

namespace kiln {
namespace {

/// A cell, cut where its first run of digits and marks begins and ends.
struct NumberParts {
  std::string sign, digits, rest;
};

bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }

/// In `digits`, an apostrophe stands for each separator that is only ever one of thousands.
NumberParts split_number(std::string_view cell) {
  NumberParts parts;
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (!cell.starts_with(sign)) continue;
    parts.sign = sign == "+" ? "" : "-";
    cell.remove_prefix(sign.size());
    break;
  }
  const auto grouping_mark_size = [&]() -> std::size_t {
    for (const std::string_view mark : {" ", "'", "\u2019", "\u2009", "\u202f"}) {
      if (cell.starts_with(mark) && cell.size() > mark.size() && is_ascii_digit(cell[mark.size()]))
        return mark.size();
    }
    return 0;
  };
  while (!cell.empty()) {
    const bool is_kept = is_ascii_digit(cell[0]) || cell[0] == '.' || cell[0] == ',';
    const std::size_t size = is_kept ? 1 : grouping_mark_size();
    if (size == 0) break;
    parts.digits += is_kept ? cell[0] : '\'';
    cell.remove_prefix(size);
  }
  parts.rest = cell;
  return parts;
}

/// One to three digits, and then groups of three that each follow the same mark.
bool is_grouped_in_thousands(std::string_view whole) {
  const std::size_t first = whole.find_first_of(".,'");
  if (first == 0 || first > 3 || whole[0] == '0' || (whole.size() - first) % 4 != 0) return false;
  for (std::size_t at = first; at < whole.size(); ++at) {
    if ((at - first) % 4 == 0 ? whole[at] != whole[first] : !is_ascii_digit(whole[at]))
      return false;
  }
  return true;
}

/// The digits as they read with that decimal mark; empty if they cannot be read so.
std::string read_with_mark(const NumberParts& parts, char mark) {
  const std::size_t at = std::min(parts.digits.find(mark), parts.digits.size());
  std::string whole = parts.digits.substr(0, at);
  const std::string fraction = parts.digits.substr(std::min(at + 1, parts.digits.size()));
  if (!std::ranges::all_of(fraction, is_ascii_digit)) return {};
  if (!std::ranges::all_of(whole, is_ascii_digit)) {
    const bool has_exponent = parts.rest.find_first_of("eE") == 0;
    if (has_exponent || !is_grouped_in_thousands(whole)) return {};
    std::erase_if(whole, [](char c) { return !is_ascii_digit(c); });
  }
  return at < parts.digits.size() ? whole + '.' + fraction : whole;
}

/// The likely decimal mark, or 0 if nothing tells.
char likely_decimal_mark(char written, const NumberStyle& column, const NumberStyle& table,
                         char cell_separator) {
  for (const NumberStyle* style : {&column, &table}) {
    if (style->has_decimal_point && style->has_decimal_comma) return 0;
    if (style->has_decimal_point) return '.';
    if (style->has_decimal_comma) return ',';
  }
  // Spreadsheets put semicolons between cells where the comma is the decimal mark.
  if (cell_separator != ';') return written == '.' ? '.' : 0;
  return written == '.' && column.has_bare_integers ? '\0' : written;
}

}  // namespace

void NumberStyle::note(std::string_view cell) {
  if (!stands_for_number(cell)) return;
  const NumberParts parts = split_number(cell);
  const std::string by_point = read_with_mark(parts, '.');
  const std::string by_comma = read_with_mark(parts, ',');
  // A date or a time of day says nothing about decimal marks.
  if (by_point.empty() && by_comma.empty()) return;
  if (parts.rest.find_first_of("-:") == 0) return;
  has_numbers = true;
  has_decimal_point |= by_comma.empty();
  has_decimal_comma |= by_point.empty();
  has_bare_integers |= by_point == by_comma && parts.rest.empty();
  has_real_integers |= cell.ends_with(".0") || cell.ends_with(",0");
}

void NumberStyle::add(const NumberStyle& other) {
  has_numbers |= other.has_numbers;
  has_decimal_point |= other.has_decimal_point;
  has_decimal_comma |= other.has_decimal_comma;
  has_bare_integers |= other.has_bare_integers;
  has_real_integers |= other.has_real_integers;
}

std::optional<std::string> plain_number_text(std::string_view cell, const NumberStyle& column,
                                             const NumberStyle& table, char cell_separator) {
  const NumberParts parts = split_number(cell);
  const std::string by_point = read_with_mark(parts, '.');
  const std::string by_comma = read_with_mark(parts, ',');
  if (by_point.empty() && by_comma.empty()) return std::string(cell);
  char mark = by_point.empty() ? ',' : '.';
  if (!by_point.empty() && !by_comma.empty() && by_point != by_comma) {
    const char written = parts.digits[parts.digits.find_first_of(".,")];
    mark = likely_decimal_mark(written, column, table, cell_separator);
  }
  if (mark == 0) return std::nullopt;
  return parts.sign + (mark == '.' ? by_point : by_comma) + parts.rest;
}

}  // namespace kiln

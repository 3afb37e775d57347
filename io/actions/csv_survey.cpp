#include "io/actions/csv_survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "io/actions/csv_columns.h"
#include "io/actions/csv_rows.h"
#include "io/actions/headings.h"

namespace kiln {
namespace {

using Cells = std::span<const std::string>;

/// pandas heads columns that have no names 0, 1 and so on.
bool counts_from_zero(Cells cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return true;
}

/// A row of numbers with one mistake in it is no header.
bool is_csv_header(Cells cells) {
  return std::ranges::none_of(cells, stands_for_number) ||
         (cells[0].empty() && cells.size() > 1 && counts_from_zero(cells.subspan(1))) ||
         is_key_heading(cells[0]);
}

/// Whether a first row of 0, 1 and so on is pandas' header, which the rows below it often show.
bool is_numbered_header(Cells cells, const std::vector<NumberStyle>& styles,
                        const ActionDemand& demand) {
  if (!demand.action.columns.empty()) return true;
  // pandas writes every number of a column of reals with a point.
  const auto is_mixed = [](const NumberStyle& style) {
    return style.has_bare_integers && (style.has_decimal_point || style.has_decimal_comma);
  };
  if (std::ranges::any_of(styles, is_mixed)) return false;
  if (std::ranges::any_of(styles, &NumberStyle::has_real_integers)) return true;
  // As an action, 0 or 0,1 is common, and 0,1,2 is not.
  const bool is_header = cells.size() > 2;
  demand.warn(fmt::format(
      "the first row of its file, {}{}, may be pandas' header or an action, and is taken as {}; "
      "put a row of names above the actions to say which",
      fmt::join(cells.first(std::min<std::size_t>(3, cells.size())), ","),
      cells.size() > 3 ? ",..." : "", is_header ? "a header" : "an action"));
  return is_header;
}

bool next_filled_row(CsvRows& rows) {
  while (rows.next()) {
    if (rows.filled() > 0) return true;
  }
  return false;
}

/// Titles are rows of one cell of text, above a header that is wider or follows an empty row.
int count_title_rows(std::string_view text, const std::string& file) {
  CsvRows rows(text, file);
  int titles = 0;
  for (int passed = 0, line = 0; next_filled_row(rows); ++passed) {
    const Cells cells = Cells(rows.cells()).first(rows.filled());
    if (!is_csv_header(cells)) break;
    if (cells.size() > 1) return passed;
    if (rows.mark().line > line + 1) titles = passed;
    line = rows.mark().line;
  }
  return titles;
}

/// Loggers put units in a row of their own. Returns whether this is one.
bool add_units_row(Cells cells, std::vector<std::string>& headings) {
  if (cells.size() > headings.size()) return false;
  std::vector<std::string> joined = headings;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string& cell = cells[column];
    if (cell.empty() || cell == "-") continue;
    joined[column] += cell.find_first_of("[(") == 0 ? " " + cell : " [" + cell + "]";
    if (Heading(joined[column]).unit.base.empty()) return false;
  }
  if (joined == headings) return false;  // Dashes alone may stand for missing numbers.
  headings = std::move(joined);
  return true;
}

/// Where spaces separate cells, they also cut "time [s]" in two.
std::vector<std::string> with_units_rejoined(Cells cells) {
  std::vector<std::string> headings;
  for (const std::string& cell : cells) {
    if (headings.empty() || cell.find_first_of("[(") != 0) {
      headings.push_back(cell);
    } else {
      headings.back() += " " + cell;
    }
  }
  return headings;
}

}  // namespace

CsvSurvey survey_csv(std::string_view text, const std::string& file, const ActionDemand& demand) {
  const auto refuse_no_rows = [&] {
    throw InputError({file}, "it has no rows", "add one for each decision");
  };
  CsvRows rows(text, file);
  for (int left = count_title_rows(text, file); left >= 0; --left) {
    if (!next_filled_row(rows)) refuse_no_rows();
  }
  std::vector<std::string> first = rows.cells();
  first.resize(rows.filled());
  CsvSurvey survey{.top = rows.mark().location(),
                   .has_header = is_csv_header(first),
                   .most_cells = rows.cells().size()};
  if (survey.has_header && rows.separator() == ' ') first = with_units_rejoined(first);

  // Below a first row of numbers, a cell that it leaves empty may still be a column.
  std::vector<NumberStyle>& styles = survey.styles;
  styles.resize(survey.has_header ? first.size() : rows.cells().size());
  std::size_t fewest_cells = SIZE_MAX;
  std::size_t filled = first.size();
  for (bool follows_header = survey.has_header; next_filled_row(rows); follows_header = false) {
    if (follows_header && add_units_row(Cells(rows.cells()).first(rows.filled()), first)) {
      survey.units_line = rows.mark().line;
      continue;
    }
    fewest_cells = std::min(fewest_cells, rows.cells().size());
    const std::size_t count = std::min(rows.filled(), styles.size());
    filled = std::max(filled, count);
    for (std::size_t column = 0; column < count; ++column)
      styles[column].note(rows.cells()[column]);
  }
  styles.resize(filled);
  if (fewest_cells != SIZE_MAX) {
    survey.most_cells = std::max(survey.most_cells, fewest_cells);
    if (counts_from_zero(first)) survey.has_header = is_numbered_header(first, styles, demand);
  } else if (survey.has_header) {
    refuse_no_rows();
  }
  first.resize(filled);
  if (survey.has_header) {
    survey.headings = std::move(first);
  } else {
    for (std::size_t column = 0; column < filled; ++column) styles[column].note(first[column]);
  }
  return survey;
}

}  // namespace kiln

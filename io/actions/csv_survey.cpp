#include "io/actions/csv_survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "io/actions/csv_keys.h"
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
         key_named_by(Heading(cells[0])) != CsvKey::none;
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
    const std::string unit = cell.find_first_of("[(") == 0 ? cell : "[" + cell + "]";
    if (Heading(unit).unit.base.empty()) return false;
    joined[column] += " " + unit;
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

/// The comment's headings, if it has one for each of so many columns and is no sentence.
std::vector<std::string> headings_in_comment(const CsvComment& comment, std::size_t columns) {
  // numpy.savetxt writes the header as it is given, whatever separates the numbers.
  std::vector<std::string> cells = cells_of_comment(comment);
  if (comment.text.find_first_of(",;|\t") == std::string_view::npos) {
    cells = with_units_rejoined(cells);
    if (!cells.empty() && cells[0].ends_with(':')) cells.erase(cells.begin());
  }
  while (cells.size() > columns && cells.back().empty()) cells.pop_back();
  const auto is_prose = [](const std::string& cell) {
    return stands_for_number(cell) || is_listed(cell, "and the of in for by to on with then");
  };
  if (cells.size() != columns || std::ranges::any_of(cells, is_prose)) return {};
  return cells;
}

/// How many of the headings name an input or a listed column, or have a unit.
std::ptrdiff_t count_telling(const std::vector<std::string>& cells, const Action& action) {
  const std::vector<Heading> headings(cells.begin(), cells.end());
  const auto is_telling = [&](const Heading& heading) {
    const auto is_it = [&](const std::string& name) { return name_words(name) == heading.words; };
    return (!heading.unit.base.empty() && !heading.words.empty()) || is_it(action.name) ||
           std::ranges::any_of(action.columns, is_it);
  };
  return std::ranges::count_if(headings, is_telling) +
         std::ranges::count_if(match_headings(headings, action.paths, action.name, false),
                               [](std::int32_t heading) { return heading >= 0; });
}

/// Takes for the header the comment above the first row that most looks like one, if any does.
void take_header_from_comments(std::span<const CsvComment> comments, const Action& action,
                               CsvSurvey& survey) {
  constexpr std::size_t most_tried = 50;
  comments = comments.last(std::min(comments.size(), most_tried));
  const std::size_t columns = survey.styles.size();
  // Headings that say nothing of the inputs are needed only to tell which column is no input's.
  std::ptrdiff_t best = std::cmp_greater(columns, action.width()) ? 0 : 1;
  for (std::size_t at = 0; at < comments.size(); ++at) {
    std::vector<std::string> cells = headings_in_comment(comments[at], columns);
    if (cells.empty()) continue;
    const int line = comments[at].line;
    if (at + 1 < comments.size() &&
        add_units_row(headings_in_comment(comments[at + 1], columns), cells)) {
      ++at;
    }
    const std::ptrdiff_t telling = count_telling(cells, action);
    if (telling < best) continue;
    best = telling;
    survey.has_header = true;
    survey.top.line = line;
    survey.headings = std::move(cells);
  }
}

std::string_view text_above(std::string_view text, int line) {
  std::size_t end = 0;
  for (; line > 1; --line) end = text.find('\n', end) + 1;
  return text.substr(0, end);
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
  const std::vector<CsvComment> comments = rows.comments();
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
  const bool has_more_rows = fewest_cells != SIZE_MAX;
  if (has_more_rows) survey.most_cells = std::max(survey.most_cells, fewest_cells);
  if (!has_more_rows && survey.has_header) refuse_no_rows();
  if (!survey.has_header) take_header_from_comments(comments, demand.action, survey);
  if (survey.headings.empty() && has_more_rows && counts_from_zero(first))
    survey.has_header = is_numbered_header(first, styles, demand);
  first.resize(filled);
  if (survey.has_header && survey.headings.empty()) {
    survey.headings = std::move(first);
  } else {
    for (std::size_t column = 0; column < filled; ++column) styles[column].note(first[column]);
  }
  survey.preamble = text_above(text, survey.top.line);
  return survey;
}

}  // namespace kiln

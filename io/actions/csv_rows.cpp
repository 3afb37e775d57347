#include "io/actions/csv_rows.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <new>

#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

constexpr std::size_t most_csv_columns = 100'000;

std::string_view trimmed_cell(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(padding)));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::string_view take_csv_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

/// Excel may name its separator on a line.
bool names_csv_separator(std::string_view line) {
  return line.starts_with("sep=") && line.size() == 5;
}

bool is_csv_comment(std::string_view line) {
  return (line.starts_with('#') && !starts_with_spreadsheet_error(line)) ||
         names_csv_separator(line);
}

/// Takes the next row, and keeps of each quoted cell only whether it is a number.
std::string take_row_outline(std::string_view& text) {
  while (!text.empty()) {
    std::string_view after = text;
    const std::string_view line = trimmed_cell(take_csv_line(after), " ");
    if (!line.empty() && !is_csv_comment(line)) break;
    text = after;
  }
  std::string outline;
  while (!text.empty()) {
    const std::size_t stop = std::min(text.find_first_of("\"\n"), text.size());
    outline += text.substr(0, stop);
    const bool opens_quote = text.substr(stop).starts_with('"');
    text.remove_prefix(std::min(text.size(), stop + 1));
    if (!opens_quote) break;
    const std::string_view quoted = text.substr(0, text.find('"'));
    outline += stands_for_number(quoted) ? '0' : 'a';
    text.remove_prefix(std::min(text.size(), quoted.size() + 1));
  }
  return std::string(trimmed_cell(outline, " "));
}

/// The first separator that two consecutive rows share, since a title may hold any.
char find_csv_separator(std::string_view text) {
  constexpr std::string_view separators = ";\t,|";
  constexpr int most_title_rows = 20;
  if (names_csv_separator(text.substr(0, text.find('\n')))) return text[4];
  const auto has = [](const std::string& row, char c) { return row.find(c) != std::string::npos; };
  const std::string first = take_row_outline(text);
  std::string row = first;
  for (int tried = 0; tried < most_title_rows; ++tried) {
    std::string below = take_row_outline(text);
    if (below.empty()) below = row;
    for (const char c : separators) {
      if (has(row, c) && has(below, c)) return c;
    }
    if (!stands_for_number(below)) {
      row = std::move(below);
      continue;
    }
    if (const std::size_t at = row.find_first_of(separators); at != std::string::npos)
      return row[at];
    if (has(row, ' ') && has(below, ' ')) return ' ';
    return stands_for_number(row) ? ',' : CsvRows::no_separator;
  }
  return has(first, ' ') ? ' ' : ',';
}

void free_csv_parser(csv_parser* parser) {
  csv_free(parser);
  delete parser;
}

}  // namespace

bool stands_for_number(std::string_view cell) {
  constexpr std::array missing{"nan", "inf", "infinity", "na", "n/a", "null", "none"};
  if (cell.find_first_of("0123456789+-.") == 0 || cell.starts_with("\u2212")) return true;
  const auto is_cell = [&](const char* word) { return is_in_any_case(cell, word); };
  return starts_with_spreadsheet_error(cell) ||
         (cell.size() <= 8 && std::ranges::any_of(missing, is_cell));
}

CsvRows::CsvRows(std::string_view text, const std::string& file, std::optional<char> separator)
    : rest_(text),
      separator_(separator ? *separator : find_csv_separator(text)),
      parser_(new csv_parser(), free_csv_parser),
      mark_{std::make_shared<const std::string>(file)} {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator_));
  csv_set_blk_size(parser_.get(), std::size_t{1} << 16);
}

std::string_view CsvRows::take_line() {
  ++lines_taken_;
  return trimmed_cell(take_csv_line(rest_), " ");
}

bool CsvRows::next() {
  blank_line_ = 0;
  comments_.clear();
  for (bool has_comment = false; !rest_.empty();) {
    const bool is_empty = rest_.starts_with('\n');
    const std::string_view line = take_line();
    if (line.empty() || (separator_ != '\t' && trimmed_cell(line, " \t").empty())) {
      if (is_empty && blank_line_ == 0) blank_line_ = lines_taken_;
    } else if (is_csv_comment(line)) {
      has_comment = true;
      if (line.starts_with('#')) comments_.push_back({lines_taken_, line});
    } else {
      if (has_comment) blank_line_ = 0;
      mark_.line = lines_taken_;
      parse_row(line);
      return true;
    }
  }
  return false;
}

std::size_t CsvRows::filled() const {
  std::size_t count = cells_.size();
  while (count > 0 && cells_[count - 1].empty()) --count;
  return count;
}

void CsvRows::parse_row(std::string_view line) {
  const auto add_cell = [](void* bytes, std::size_t size, void* context) {
    CsvRows& rows = *static_cast<CsvRows*>(context);
    const bool is_padding = bytes == nullptr && rows.separator_ == ' ';
    if (is_padding || rows.cells_.size() > most_csv_columns) return;
    rows.cells_.emplace_back(trimmed_cell({static_cast<const char*>(bytes), size}, " \t"));
  };
  const auto end_row = [](int, void* rows) {
    static_cast<CsvRows*>(rows)->is_row_complete_ = true;
  };
  const auto parse = [&](std::string_view text) {
    return csv_parse(parser_.get(), text.data(), text.size(), add_cell, end_row, this) ==
           text.size();
  };
  cells_.clear();
  is_row_complete_ = false;
  // A stray quote, as in 5" bolt, is text. Past a line's end it could swallow rows, so is refused.
  csv_set_opts(parser_.get(), CSV_EMPTY_IS_NULL);
  while (parse(line) && parse("\n") && !is_row_complete_ && !rest_.empty()) {
    csv_set_opts(parser_.get(), CSV_EMPTY_IS_NULL | CSV_STRICT);
    line = take_line();
  }
  if (csv_error(parser_.get()) == CSV_ENOMEM) throw std::bad_alloc();
  if (!is_row_complete_) {
    throw InputError(mark_.location(), "a quote in this row is not closed at the end of its cell",
                     "close it, and write a quote within a quoted cell twice");
  }
  if (cells_.size() <= most_csv_columns) return;
  throw InputError(mark_.location(),
                   fmt::format("this row has more than {} cells", most_csv_columns),
                   "write a row for each decision");
}

std::vector<std::string> cells_of_comment(const CsvComment& comment,
                                          std::optional<char> separator) {
  const std::size_t start = std::min(comment.text.find_first_not_of("# "), comment.text.size());
  CsvRows rows(comment.text.substr(start), "", separator);
  try {
    if (rows.next()) return rows.cells();
  } catch (const InputError&) {
    return {};  // A comment is free to leave a quote open.
  }
  return {};
}

}  // namespace kiln

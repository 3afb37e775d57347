// The rows and cells of a table in text: RFC 4180, with any common separator and with comments.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

struct csv_parser;

namespace kiln {

struct CsvComment {
  int line = 0;
  std::string_view text;  ///< From its '#' on.
};

class CsvRows {
 public:
  /// The separator of a table with one column, in which a comma is part of a number.
  static constexpr char no_separator = '\0';

  /// `text` is from to_clean_text(), and must outlive this.
  CsvRows(std::string_view text, const std::string& file, std::optional<char> separator = {});

  /// Moves to the next row that is neither a blank line nor a comment. Its cells may all be empty.
  bool next();

  char separator() const { return separator_; }
  /// The place of the row's first line.
  const Mark& mark() const { return mark_; }
  /// The row's cells, without their quotes and the spaces around them.
  const std::vector<std::string>& cells() const { return cells_; }
  /// How many cells there are up to the last that is not empty.
  std::size_t filled() const;
  /// The first of the empty lines just above the row. 0 if there is none, or they frame a comment.
  int blank_line() const { return blank_line_; }
  /// The comments that the last next() passed.
  const std::vector<CsvComment>& comments() const { return comments_; }

 private:
  std::string_view take_line();
  void parse_row(std::string_view line);

  std::string_view rest_;
  char separator_;
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  Mark mark_;
  int lines_taken_ = 0;
  int blank_line_ = 0;
  bool is_row_complete_ = false;
  std::vector<std::string> cells_;
  std::vector<CsvComment> comments_;
};

/// The cells that the comment would have as a row, without its '#'. None if it can be no row.
std::vector<std::string> cells_of_comment(const CsvComment& comment,
                                          std::optional<char> separator = {});

/// Whether a cell begins as a number does, or is a program's word for a number that is missing.
bool stands_for_number(std::string_view cell);

}  // namespace kiln

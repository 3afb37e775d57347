// How the numbers of a CSV table's columns go from row to row, which tells times from values.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/actions/csv_survey.h"

namespace kiln {

struct ColumnTrend {
  std::int64_t count = 0;                          ///< Of its numbers.
  std::int64_t rises = 0, falls = 0, repeats = 0;  ///< From each number to the next.
  double first = 0, last = 0;
  bool is_whole = true;          ///< Every number is an integer, and not negative.
  bool counts_rows = true;       ///< Every number is one more than the last.
  bool has_clock_times = false;  ///< Such as 12:30:05.
};

/// One for each column. Reads all of `text`, which is what was surveyed.
std::vector<ColumnTrend> measure_column_trends(std::string_view text, const CsvSurvey& survey);

}  // namespace kiln

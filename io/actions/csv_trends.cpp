#include "io/actions/csv_trends.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/actions/csv_rows.h"

namespace kiln {
namespace {

void add_to_trend(double number, ColumnTrend& trend) {
  if (trend.count++ == 0) {
    trend.first = number;
  } else {
    ++(number > trend.last ? trend.rises : number < trend.last ? trend.falls : trend.repeats);
    trend.counts_rows &= number == trend.last + 1;
  }
  trend.is_whole &= number >= 0 && number == std::floor(number);
  trend.last = number;
}

}  // namespace

std::vector<ColumnTrend> measure_column_trends(std::string_view text, const CsvSurvey& survey) {
  std::vector<ColumnTrend> trends(survey.styles.size());
  NumberStyle table;
  for (const NumberStyle& style : survey.styles) table.add(style);
  for (CsvRows rows(text, survey.top.file); rows.next();) {
    if (survey.is_above_rows(rows.mark().line)) continue;
    for (std::size_t column = 0; column < std::min(rows.filled(), trends.size()); ++column) {
      const std::string& cell = rows.cells()[column];
      if (!stands_for_number(cell)) continue;
      if (cell.find(':') != std::string::npos) {
        trends[column].has_clock_times = true;
        continue;
      }
      const std::string plain =
          plain_number_text(cell, survey.styles[column], table, rows.separator()).value_or(cell);
      double number = 0;
      if (std::from_chars(plain.data(), plain.data() + plain.size(), number).ec == std::errc())
        add_to_trend(number, trends[column]);
    }
  }
  return trends;
}

}  // namespace kiln

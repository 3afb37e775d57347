// A first reading of a CSV table: where its header and rows are, and how it writes numbers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/actions/action_table.h"
#include "io/actions/csv_numbers.h"

namespace kiln {

struct CsvSurvey {
  Location top;  ///< Of the header, or else of the first row.
  bool has_header = false;
  int units_line = 0;                 ///< Of a row of units below the header, if there is one.
  std::vector<std::string> headings;  ///< One for each column, if there is a header.
  std::vector<NumberStyle> styles;    ///< One for each column.
  std::size_t most_cells = 0;         ///< That a row may have, counting empty ones at its end.
  std::string_view preamble;          ///< The titles and comments above `top`.

  bool is_above_rows(int line) const {
    return has_header && (line <= top.line || line <= units_line);
  }
};

/// Throws InputError for a table with no rows.
CsvSurvey survey_csv(std::string_view text, const std::string& file, const ActionDemand& demand);

}  // namespace kiln

// Which columns of a CSV table an action reads, and in what units.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/actions/action_table.h"
#include "io/actions/csv_numbers.h"

namespace kiln {

struct CsvColumn {
  std::size_t index = 0;
  double factor = 1;  ///< From the unit in its heading to that of the scene.
};

struct CsvColumns {
  std::optional<CsvColumn> episode, step, time;
  std::vector<CsvColumn> values;  ///< One for each input.
};

/// Whether the heading is that of episodes, steps or times.
bool is_key_heading(const std::string& heading);

/// `headings` and `styles` have an item for each column; `headings` is empty if there is no header.
CsvColumns choose_csv_columns(const std::vector<std::string>& headings,
                              const std::vector<NumberStyle>& styles, const Location& where,
                              const ActionDemand& demand);

}  // namespace kiln

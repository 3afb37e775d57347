// Which columns of a CSV table an action reads, and in what units.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/actions/action_table.h"
#include "io/actions/csv_survey.h"

namespace kiln {

struct CsvColumn {
  std::size_t index = 0;
  double factor = 1;  ///< From the unit in its heading to that of the scene.
};

struct CsvColumns {
  std::optional<CsvColumn> episode, step, time;
  std::vector<CsvColumn> values;  ///< One for each input.
};

/// `text` is what was surveyed. Warns of, or refuses, a column whose meaning is in doubt.
CsvColumns choose_csv_columns(std::string_view text, const CsvSurvey& survey,
                              const ActionDemand& demand);

}  // namespace kiln

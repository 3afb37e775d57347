// Actions as spreadsheets, pandas and NumPy save them.
#include <fmt/core.h>

#include <algorithm>
#include <compare>
#include <limits>
#include <utility>

#include "io/actions/action_table.h"
#include "io/actions/csv_columns.h"
#include "io/actions/csv_rows.h"
#include "io/actions/csv_survey.h"
#include "io/text/unicode.h"
#include "simulate/scene/settings.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

constexpr std::size_t largest_csv_bytes = std::size_t{256} << 20;
constexpr std::int64_t most_csv_lines = 10'000'000;

void check_csv_size(const Input& input) {
  const std::string_view bytes = input.bytes();
  if (bytes.size() <= largest_csv_bytes && std::ranges::count(bytes, '\n') <= most_csv_lines &&
      std::ranges::count(bytes, '\r') <= most_csv_lines) {
    return;
  }
  throw InputError({input.name()},
                   fmt::format("the file is past the limit of {} MiB and {} lines",
                               largest_csv_bytes >> 20, most_csv_lines),
                   "save the actions as HDF5 or .npy, which are read as they are needed");
}

/// From where a row holds.
struct RowStart {
  std::int64_t episode = 0;
  std::int64_t step = 0;

  auto operator<=>(const RowStart&) const = default;
};

class CsvActions final : public ActionTable {
 public:
  std::span<const float> row(std::int64_t episode, std::int64_t step) override {
    const RowStart now{by_episode ? episode : 0, step};
    const auto after = std::ranges::upper_bound(starts, now, std::less());
    if (after == starts.begin() || (after - 1)->episode != now.episode) return {};
    const std::size_t width = values.size() / starts.size();
    return std::span(values).subspan((after - starts.begin() - 1) * width, width);
  }

  bool by_episode = false;
  std::vector<RowStart> starts;
  std::vector<float> values;
};

class CsvActionReader {
 public:
  CsvActionReader(const Input& input, const ActionDemand& demand)
      : demand_(demand),
        text_(to_clean_text(input.bytes(), input.name())),
        survey_(survey_csv(text_, input.name(), demand)),
        columns_(choose_csv_columns(text_, survey_, demand)),
        rows_(text_, input.name()),
        is_used_(survey_.styles.size()),
        // Python's csv module ends lines so on Windows.
        doubles_line_ends_(input.bytes().find("\r\r\n") != std::string_view::npos) {
    for (const CsvColumn& column : columns_.values) is_used_[column.index] = true;
    for (const auto& key : {columns_.episode, columns_.step, columns_.time}) {
      if (key) is_used_[key->index] = true;
    }
    for (std::size_t column = 0; column < is_used_.size(); ++column) {
      if (is_used_[column]) style_.add(survey_.styles[column]);
    }
    table_->by_episode = columns_.episode.has_value();
  }

  std::unique_ptr<CsvActions> read() {
    while (rows_.next()) {
      const int line = rows_.mark().line;
      if (survey_.is_above_rows(line)) continue;
      check_comments();
      const bool blank_is_cell = is_used_.size() == 1 && !doubles_line_ends_;
      if (gap_line_ == 0 && blank_is_cell && line > survey_.top.line)
        gap_line_ = rows_.blank_line();
      if (rows_.filled() > 0) {
        add_row();
      } else if (gap_line_ == 0) {
        gap_line_ = line;
      }
    }
    check_comments();
    if (table_->by_episode) require_episodes();
    if (is_timed()) {
      check_rows_apply();
    } else if (!table_->by_episode) {
      demand_.check_row_count(std::ssize(table_->starts));
    }
    return std::move(table_);
  }

 private:
  bool is_timed() const { return columns_.step || columns_.time; }

  static std::string column_name(std::size_t column) {
    return fmt::format("column {}", column + 1);
  }

  Value cell(std::size_t column) const {
    const std::string& written = rows_.cells()[column];
    if (written.empty()) {
      throw InputError(rows_.mark().location(), column_name(column) + " is empty",
                       "write its number; to hold a value, repeat it");
    }
    auto text = plain_number_text(written, survey_.styles[column], style_, rows_.separator());
    if (text) return Value::scalar(std::move(*text), rows_.mark());
    throw InputError(rows_.mark().location(),
                     fmt::format("{} is '{}', which may have a decimal mark or a thousands "
                                 "separator, and the other cells do not show which",
                                 column_name(column), written),
                     "save the table with decimal points and no thousands separators");
  }

  double number(const CsvColumn& column, const Value& value) const {
    const std::string name = column_name(column.index);
    // A cell such as "30 deg" has a unit of its own.
    const bool is_bare = value.text().find_last_of("0123456789.") == value.text().size() - 1;
    const bool may_be_angle =
        !is_bare && value.text().find_first_of("0123456789") != std::string::npos;
    const double read =
        read_number(value, may_be_angle ? "m, rad, ..." : "", name) * (is_bare ? column.factor : 1);
    check_limits(read, {}, value, name);
    return read;
  }

  /// What is not finite in one episode's row ends only that episode.
  float action_value(const CsvColumn& column) const {
    const Value value = cell(column.index);
    for (const char* word : {"nan", "-nan", "inf", "-inf"}) {
      if (table_->by_episode && is_in_any_case(value.text(), word))
        return std::numeric_limits<float>::quiet_NaN();
    }
    return static_cast<float>(number(column, value));
  }

  std::int64_t whole_number(const CsvColumn& column) const {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(
        read_unsigned(cell(column.index), column_name(column.index)), 1ULL << 60));
  }

  /// Where the first column holds notes, a line such as "#2 push,2,0,0" may be a row.
  void check_comments() {
    if (is_used_[0]) return;
    for (const CsvComment& comment : rows_.comments()) {
      if (comment.line <= survey_.top.line || !may_be_row(comment)) continue;
      const std::string doubt =
          "begins with '#' as a comment does, but has the cells of a row with a note";
      const std::string remedy = "put the note in quotes if it is a row, or else delete the line";
      if (comment.text.find_first_of("0123456789") == 1)
        throw InputError({survey_.top.file, comment.line}, "this line " + doubt, remedy);
      if (std::exchange(has_warned_of_comment_, true)) continue;
      demand_.warn(
          fmt::format("line {} of its file is skipped: it {}; {}", comment.line, doubt, remedy));
    }
  }

  bool may_be_row(const CsvComment& comment) const {
    const std::vector<std::string> cells = cells_of_comment(comment, rows_.separator());
    for (std::size_t column = 0; column < is_used_.size(); ++column) {
      if (is_used_[column] && (column >= cells.size() || !stands_for_number(cells[column])))
        return false;
    }
    const bool has_number = cells[0].find_first_not_of("0123456789+-.,eE") == std::string::npos;
    return !has_number || !survey_.styles[0].has_numbers;
  }

  /// A row may leave out notes at its end. Any other lack or surplus may have moved its numbers.
  void check_cell_count() const {
    const std::size_t count = rows_.cells().size();
    bool fits = rows_.filled() <= is_used_.size() &&
                (count <= survey_.most_cells || is_used_.back() || rows_.separator() != ',');
    for (std::size_t column = count; fits && column < is_used_.size(); ++column)
      fits = !is_used_[column] && !survey_.styles[column].has_numbers;
    if (fits) return;
    throw InputError(
        rows_.mark().location(),
        fmt::format("this row has {} cells, and the first has {}", count, is_used_.size()),
        "give each row every column, and put in quotes a cell that holds the separator");
  }

  void add_row() {
    check_cell_count();
    std::vector<RowStart>& starts = table_->starts;
    RowStart start{columns_.episode ? whole_number(*columns_.episode) : 0, 0};
    const bool goes_on = !starts.empty() && starts.back().episode == start.episode;
    if (columns_.step) {
      start.step = whole_number(*columns_.step);
    } else if (columns_.time) {
      // Times such as 1/60 s are saved rounded, and must not slip to the next step.
      constexpr double rounding = 0.05;
      const double time = number(*columns_.time, cell(columns_.time->index));
      start.step = step_at(max(time - rounding * demand_.dt, 0.0), demand_.dt);
    } else if (gap_line_ > 0 && (goes_on || !table_->by_episode)) {
      throw InputError({survey_.top.file, gap_line_},
                       "this row is empty, and leaving it out would move those below it in time",
                       "write its numbers, or delete the line");
    } else if (goes_on) {
      start.step = starts.back().step + demand_.action.decimation;
    }
    if (!starts.empty() && start < starts.back()) {
      throw InputError(rows_.mark().location(), "this row is earlier than the one above it",
                       "sort the rows by episode, and then by time");
    }
    gap_line_ = 0;
    if (starts.empty()) first_row_ = rows_.mark();
    starts.push_back(start);
    for (const CsvColumn& column : columns_.values) table_->values.push_back(action_value(column));
  }

  void require_episodes() const {
    for (std::int64_t episode = demand_.first_episode; episode < demand_.end_episode; ++episode) {
      if (std::ranges::binary_search(table_->starts, episode, {}, &RowStart::episode)) continue;
      throw InputError({survey_.top.file}, fmt::format("it has no row for episode {}", episode),
                       "add some, or remove the column 'episode' to give all the same rows");
    }
  }

  /// Judges all of the table, so that every shard says the same.
  void check_rows_apply() const {
    const std::vector<RowStart>& starts = table_->starts;
    const auto decision_of = [&](const RowStart& start) {
      return (start.step + demand_.action.decimation - 1) / demand_.action.decimation;
    };
    const auto is_late = [&](const RowStart& start) {
      return decision_of(start) >= demand_.decisions();
    };
    const auto [first, last] = std::ranges::minmax(starts, {}, &RowStart::step);
    const std::string_view key = columns_.step ? "step" : "time";
    // A run that was cut short ends before the table too, but its times start near 0.
    if (is_late(first) && demand_.steps > 0 && first.step > last.step - first.step) {
      throw InputError(first_row_.location(),
                       fmt::format("no row would ever apply: the first {} is after the run's last "
                                   "decision, which is at step {} and time {:g} s",
                                   key, last_decision_step(),
                                   static_cast<double>(last_decision_step()) * demand_.dt),
                       fmt::format("count the {} from 0 at the start of an episode", key));
    }
    std::int64_t replaced = 0;
    std::int64_t idle_episodes = 0;
    bool changes_in_run = false;
    for (std::size_t row = 0; row < starts.size(); ++row) {
      const bool is_first = row == 0 || starts[row - 1].episode != starts[row].episode;
      if (is_late(starts[row])) {
        idle_episodes += is_first ? 1 : 0;
      } else if (!is_first) {
        changes_in_run = true;
        replaced += decision_of(starts[row - 1]) == decision_of(starts[row]) ? 1 : 0;
      }
    }
    if (idle_episodes > 0) {
      demand_.warn(fmt::format(
          "no row applies{}, since the first {} is after the run's last decision",
          table_->by_episode ? fmt::format(" in {} of the episodes", idle_episodes) : "", key));
    } else if (!changes_in_run && is_late(last) && columns_.time) {
      demand_.warn(
          "the run ends before the second row applies; if the times are not in seconds, "
          "give their unit, as in 'time [ms]'");
    }
    if (replaced == 0) return;
    demand_.warn(
        fmt::format("{} of its {} rows never apply, since the next row replaces each "
                    "before a decision falls",
                    replaced, starts.size()));
  }

  std::int64_t last_decision_step() const {
    return (demand_.decisions() - 1) * demand_.action.decimation;
  }

  const ActionDemand& demand_;
  std::string text_;
  CsvSurvey survey_;
  CsvColumns columns_;
  CsvRows rows_;
  std::vector<bool> is_used_;
  bool doubles_line_ends_;
  NumberStyle style_;  ///< Of the columns that are used.
  bool has_warned_of_comment_ = false;
  Mark first_row_;
  int gap_line_ = 0;  ///< Of the first empty row since the last that had numbers.
  std::unique_ptr<CsvActions> table_ = std::make_unique<CsvActions>();
};

}  // namespace

std::unique_ptr<ActionTable> read_csv_actions(const Input& input, const ActionDemand& demand) {
  check_csv_size(input);
  return CsvActionReader(input, demand).read();
}

}  // namespace kiln

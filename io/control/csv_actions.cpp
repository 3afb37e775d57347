// Actions as spreadsheets, pandas and NumPy save them.
#include <fmt/core.h>

#include <algorithm>
#include <compare>
#include <optional>

#include "io/control/action_table.h"
#include "io/unicode.h"
#include "simulate/scene/scalar_text.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

constexpr std::size_t largest_csv_bytes = std::size_t{256} << 20;
constexpr std::int64_t most_csv_lines = 10'000'000;
constexpr std::size_t most_csv_columns = 100'000;

void check_csv_size(const Input& input) {
  const std::string_view bytes = input.bytes();
  if (bytes.size() <= largest_csv_bytes && std::ranges::count(bytes, '\n') <= most_csv_lines &&
      std::ranges::count(bytes, '\r') <= most_csv_lines) {
    return;
  }
  throw InputError({input.name()},
                   fmt::format("the file is past the limit of {} MiB and {} lines",
                               largest_csv_bytes >> 20, most_csv_lines),
                   "save the actions as HDF5, which is read as it is needed");
}

std::string_view trimmed_cell(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(padding)));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// A spreadsheet's errors begin as comments do, and Excel may name its separator on a line.
bool is_csv_comment(std::string_view line) {
  for (const char* error : {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (line.starts_with(error)) return false;
  }
  return line.starts_with('#') || (line.starts_with("sep=") && line.size() <= 5);
}

/// Walks the lines that are neither blank nor comments.
class CsvLines {
 public:
  explicit CsvLines(const Input& input)
      : text_(to_clean_text(input.bytes(), input.name())),
        mark_{std::make_shared<const std::string>(input.name())} {}

  const Mark& mark() const { return mark_; }
  const std::vector<std::string_view>& cells() const { return cells_; }

  bool next() {
    while (at_ < text_.size()) {
      const std::size_t end = std::min(text_.find('\n', at_), text_.size());
      const std::string_view line =
          trimmed_cell(std::string_view(text_).substr(at_, end - at_), " ");
      at_ = end + 1;
      ++mark_.line;
      if (trimmed_cell(line, " \t,;").empty() || is_csv_comment(line)) continue;
      split(line);
      return true;
    }
    return false;
  }

  double number(std::size_t column) const {
    std::string text(cells_[column]);
    if (separator_ != ',') std::ranges::replace(text, ',', '.');
    const Value value = Value::scalar(std::move(text), mark_);
    const std::string name = fmt::format("column {}", column + 1);
    const double number = read_number(value, "m, rad, ...", name);
    check_limits(number, {}, value, name);
    return number;
  }

 private:
  /// The first line settles what separates cells. Where that is no comma, one is a decimal point.
  void split(std::string_view line) {
    if (separator_ == 0) {
      constexpr std::string_view separators = ";\t, ";
      const auto* found = std::ranges::find_if(
          separators, [&](char c) { return line.find(c) != std::string_view::npos; });
      separator_ = found != separators.end() ? *found : ',';
    }
    cells_.clear();
    for (std::size_t at = 0; at <= line.size();) {
      const std::size_t end = std::min(line.find(separator_, at), line.size());
      if (end > at || separator_ != ' ') {
        cells_.push_back(trimmed_cell(line.substr(at, end - at), " \t\""));
      }
      if (cells_.size() > most_csv_columns) {
        throw InputError(mark_.location(),
                         fmt::format("this row has more than {} cells", most_csv_columns),
                         "write a row for each decision");
      }
      at = end + 1;
    }
    while (cells_.size() > 1 && cells_.back().empty()) cells_.pop_back();
  }

  std::string text_;
  Mark mark_;
  std::size_t at_ = 0;
  char separator_ = 0;
  std::vector<std::string_view> cells_;
};

struct CsvColumns {
  std::size_t count = 0;
  std::optional<std::size_t> episode, step, time;
  std::vector<std::size_t> values;
};

/// A row of numbers with one mistake in it is no header. pandas may name columns 0, 1 and so on.
bool is_csv_header(const CsvLines& lines) {
  const auto is_number = [](std::string_view cell) {
    return cell.find_first_of("0123456789+-.") == 0 || cell == "nan" || cell == "inf";
  };
  const std::string_view first = lines.cells().front();
  return std::ranges::none_of(lines.cells(), is_number) || first.empty() ||
         is_in_any_case(first, "episode") || is_in_any_case(first, "step") ||
         is_in_any_case(first, "time");
}

/// `names` is empty if the file has no header.
CsvColumns choose_csv_columns(const CsvLines& lines, const std::vector<std::string_view>& names,
                              const Action& action) {
  const auto find = [&](std::string_view name) -> std::optional<std::size_t> {
    auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      found = std::ranges::find_if(names, [&](auto other) { return is_in_any_case(other, name); });
    }
    if (found == names.end()) return std::nullopt;
    return found - names.begin();
  };
  CsvColumns columns{lines.cells().size(), find("episode"), find("step"), find("time"), {}};
  for (const std::string& name : action.columns) {
    const std::optional<std::size_t> column = find(name);
    if (!column) {
      throw InputError(lines.mark().location(), fmt::format("there is no column '{}'", name),
                       names.empty() ? "add a line of names" : suggest_name(name, names));
    }
    columns.values.push_back(*column);
  }
  if (const auto own = find(action.name); own && action.columns.empty()) columns.values = {*own};
  const bool takes_all = columns.values.empty();
  for (std::size_t column = 0; takes_all && column < columns.count; ++column) {
    const bool is_index = !names.empty() && names[column].empty();  // pandas writes one.
    if (is_index || column == columns.episode || column == columns.step || column == columns.time) {
      continue;
    }
    columns.values.push_back(column);
  }
  if (std::ssize(columns.values) == action.width()) return columns;
  throw InputError(lines.mark().location(),
                   fmt::format("action '{}' takes {} of the numbers in a row, and is given {}",
                               action.name, action.width(), columns.values.size()),
                   "give a column for each input, or choose some by name with 'columns'; a column "
                   "of times needs the heading 'time'");
}

class CsvActions final : public ActionTable {
 public:
  CsvActions(const Input& input, const ActionDemand& demand) : width_(demand.action.slots.size()) {
    CsvLines lines(input);
    bool has_row = lines.next();
    const bool has_header = has_row && is_csv_header(lines);
    CsvColumns columns;
    if (has_row) {
      columns = choose_csv_columns(
          lines, has_header ? lines.cells() : std::vector<std::string_view>(), demand.action);
    }
    if (has_header) has_row = lines.next();
    if (!has_row) throw InputError({input.name()}, "it has no rows", "add one for each decision");
    by_episode_ = columns.episode.has_value();
    for (; has_row; has_row = lines.next()) add_row(lines, columns, demand);

    if (by_episode_) require_episodes(input, demand);
    if (!by_episode_ && !columns.step && !columns.time) {
      demand.check_row_count(input.name(), std::ssize(starts_));
    }
  }

  std::span<const float> row(std::int64_t episode, std::int64_t step) override {
    const Start now{by_episode_ ? episode : 0, step};
    const auto after = std::ranges::upper_bound(starts_, now, std::less());
    if (after == starts_.begin() || (after - 1)->episode != now.episode) return {};
    return std::span(values_).subspan((after - starts_.begin() - 1) * width_, width_);
  }

 private:
  /// From where a row holds.
  struct Start {
    std::int64_t episode = 0;
    std::int64_t step = 0;

    auto operator<=>(const Start&) const = default;
  };

  static std::int64_t whole_number(const CsvLines& lines, std::size_t column) {
    const Value cell = Value::scalar(std::string(lines.cells()[column]), lines.mark());
    return static_cast<std::int64_t>(std::min<std::uint64_t>(
        read_unsigned(cell, fmt::format("column {}", column + 1)), 1ULL << 60));
  }

  void add_row(const CsvLines& lines, const CsvColumns& columns, const ActionDemand& demand) {
    if (lines.cells().size() != columns.count) {
      throw InputError(lines.mark().location(),
                       fmt::format("this row has {} cells, and the first has {}",
                                   lines.cells().size(), columns.count),
                       "fill every column, and write numbers with a decimal point");
    }
    Start start{columns.episode ? whole_number(lines, *columns.episode) : 0, 0};
    if (columns.step) {
      start.step = whole_number(lines, *columns.step);
    } else if (columns.time) {
      // Times such as 1/60 s are saved rounded, and must not slip to the next step.
      constexpr double rounding = 0.05;
      start.step = step_at(max(lines.number(*columns.time) - rounding * demand.dt, 0.0), demand.dt);
    } else if (!starts_.empty() && starts_.back().episode == start.episode) {
      start.step = starts_.back().step + demand.action.decimation;
    }
    if (!starts_.empty() && start < starts_.back()) {
      throw InputError(lines.mark().location(), "this row is earlier than the one above it",
                       "sort the rows by episode, and then by time");
    }
    starts_.push_back(start);
    for (const std::size_t column : columns.values) {
      values_.push_back(static_cast<float>(lines.number(column)));
    }
  }

  void require_episodes(const Input& input, const ActionDemand& demand) const {
    for (std::int64_t episode = demand.first_episode; episode < demand.end_episode; ++episode) {
      if (std::ranges::binary_search(starts_, episode, {}, &Start::episode)) continue;
      throw InputError({input.name()}, fmt::format("it has no row for episode {}", episode),
                       "add some, or remove the column 'episode' to give all the same rows");
    }
  }

  std::size_t width_;
  bool by_episode_ = false;
  std::vector<Start> starts_;
  std::vector<float> values_;
};

}  // namespace

std::unique_ptr<ActionTable> read_csv_actions(const Input& input, const ActionDemand& demand) {
  check_csv_size(input);
  return std::make_unique<CsvActions>(input, demand);
}

}  // namespace kiln

#include "io/actions/csv_columns.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/actions/headings.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

bool is_headed(const Heading& heading, std::initializer_list<std::string_view> names) {
  std::string name;
  for (const std::string& word : heading.words) name += word;
  return std::ranges::find(names, name) != names.end();
}

bool is_time_heading(const Heading& heading) {
  const bool is_time_in_unknown_unit =
      !heading.bracketed.empty() &&
      is_headed(Heading(heading.text.substr(0, heading.text.find_last_of("[("))), {"time"});
  return is_headed(heading, {"time"}) || is_time_in_unknown_unit ||
         (heading.unit.base == "s" && is_headed(heading, {"t", "timestamp", "elapsed"}));
}

/// pandas writes the numbers of its rows under no heading, and reads that as "Unnamed: 0".
bool is_index_heading(const Heading& heading) {
  return heading.text.empty() || heading.text.starts_with("Unnamed: ");
}

class ColumnChooser {
 public:
  ColumnChooser(const std::vector<std::string>& headings, const std::vector<NumberStyle>& styles,
                const Location& where, const ActionDemand& demand)
      : headings_(headings.begin(), headings.end()),
        styles_(styles),
        where_(where),
        demand_(demand),
        action_(demand.action) {}

  CsvColumns choose() {
    episode_ = find_only([](const Heading& h) { return is_headed(h, {"episode"}); });
    step_ = find_only([](const Heading& h) { return is_headed(h, {"step"}); });
    time_ = find_only(is_time_heading);
    const std::vector<std::size_t> values = choose_values();
    if (!step_ && !time_) time_ = find_loosely_named_time(values);

    CsvColumns columns;
    if (episode_) columns.episode = {*episode_};
    if (step_) columns.step = {*step_};
    if (time_ && !step_) columns.time = in_unit(*time_, "s", "the time");
    // An action has one unit for each input, or one for all.
    const std::vector<std::string_view> units = split_words(action_.units, ",");
    for (std::size_t input = 0; input < values.size(); ++input) {
      std::string_view unit = units.empty() ? "" : units[std::min(input, units.size() - 1)];
      if (unit.starts_with(' ')) unit.remove_prefix(1);
      columns.values.push_back(in_unit(values[input], unit, action_.paths[input]));
    }
    return columns;
  }

 private:
  template <class Test>
  std::optional<std::size_t> find_only(Test test) const {
    const auto first = std::ranges::find_if(headings_, test);
    if (first == headings_.end()) return std::nullopt;
    const auto second = std::find_if(first + 1, headings_.end(), test);
    if (second == headings_.end()) return first - headings_.begin();
    throw InputError(
        where_,
        fmt::format("the headings '{}' and '{}' name the same thing", first->text, second->text),
        "rename or remove one of the two columns");
  }

  std::optional<std::size_t> find_named(const std::string& name) const {
    if (const auto exact = find_only([&](const Heading& h) { return h.text == name; }))
      return exact;
    const std::vector<std::string> words = name_words(name);
    if (words.empty()) return std::nullopt;
    const auto whole = find_only([&](const Heading& h) { return name_words(h.text) == words; });
    return whole ? whole : find_only([&](const Heading& h) { return h.words == words; });
  }

  /// Such a heading could also be an input's, so it counts only where no input takes it.
  static bool may_head_times(const Heading& heading) {
    return is_headed(heading, {"t", "timestamp", "seconds", "sec", "secs", "simtime"});
  }

  std::optional<std::size_t> find_loosely_named_time(const std::vector<std::size_t>& values) const {
    for (std::size_t column = 0; column < headings_.size(); ++column) {
      if (std::ranges::count(values, column) > 0) break;
      if (may_head_times(headings_[column])) return column;
    }
    return std::nullopt;
  }

  std::vector<std::size_t> listed_columns() const {
    std::vector<std::size_t> listed;
    for (const std::string& name : action_.columns) {
      if (const auto column = find_named(name)) {
        listed.push_back(*column);
        continue;
      }
      std::vector<std::string_view> names;
      for (const Heading& heading : headings_) {
        if (!heading.text.empty()) names.emplace_back(heading.text);
      }
      throw InputError(where_, fmt::format("there is no column '{}'", name),
                       names.empty() ? "add a line of names" : suggest_name(name, names));
    }
    return listed;
  }

  std::vector<std::size_t> choose_values() const {
    if (!action_.columns.empty()) return counted_out(listed_columns());
    if (const auto own = action_.width() == 1 ? find_named(action_.name) : std::nullopt)
      return {*own};

    std::vector<std::size_t> free;
    for (std::size_t column = 0; column < styles_.size(); ++column) {
      if (column == episode_ || column == step_ || column == time_) continue;
      if (headings_.empty() || !is_index_heading(headings_[column])) free.push_back(column);
    }
    const auto has_surplus = [&] { return std::ssize(free) > action_.width(); };
    if (has_surplus() && !headings_.empty()) {
      const std::vector<std::size_t> named = match(free, true);
      if (std::ranges::count(named, unmatched) == 0) return named;
      if (may_head_times(headings_[free[0]])) free.erase(free.begin());
    }
    if (has_surplus()) std::erase_if(free, [&](std::size_t c) { return !styles_[c].has_numbers; });
    free = counted_out(std::move(free));
    return headings_.empty() ? free : in_order_of_inputs(free);
  }

  std::vector<std::size_t> counted_out(std::vector<std::size_t> columns) const {
    if (std::ssize(columns) == action_.width()) return columns;
    throw InputError(
        where_,
        fmt::format("action '{}' takes {} of the numbers in a row, and is given {}", action_.name,
                    action_.width(), columns.size()),
        "give a column for each input, or choose some by name with 'columns'; a column of times "
        "needs the heading 'time'");
  }

  std::vector<std::size_t> match(const std::vector<std::size_t>& columns, bool strictly) const {
    std::vector<Heading> among;
    among.reserve(columns.size());
    for (const std::size_t column : columns) among.push_back(headings_[column]);
    std::vector<std::size_t> matched;
    for (const std::int32_t found : match_headings(among, action_.paths, action_.name, strictly))
      matched.push_back(found < 0 ? unmatched : columns[found]);
    return matched;
  }

  std::vector<std::size_t> in_order_of_inputs(const std::vector<std::size_t>& columns) const {
    std::vector<std::size_t> named = match(columns, false);
    if (std::ranges::count(named, unmatched) == 0) return named;
    for (std::size_t input = 0; input < named.size(); ++input) {
      if (named[input] == unmatched || named[input] == columns[input]) continue;
      throw InputError(
          where_,
          fmt::format("the heading '{}' names {} but stands in another input's place, and no "
                      "heading names {}",
                      headings_[named[input]].text, action_.paths[input],
                      action_.paths[std::ranges::find(named, unmatched) - named.begin()]),
          "name each column after its input, or list them in the inputs' order under 'columns'");
    }
    return columns;
  }

  CsvColumn in_unit(std::size_t column, std::string_view unit, std::string_view reader) const {
    if (headings_.empty()) return {column};
    const Heading& heading = headings_[column];
    if (heading.unit.base == unit) return {column, heading.unit.factor};
    if (heading.bracketed.empty()) return {column};
    const std::string wanted = unit == "1" ? "has no unit" : fmt::format("is in {}", unit);
    if (!heading.unit.base.empty() || unit == "s") {
      throw InputError(where_,
                       fmt::format("the heading '{}' has the unit '{}', but {} {}", heading.text,
                                   heading.bracketed, reader, wanted),
                       "correct the heading, or choose another column");
    }
    // Brackets also hold indices and names, as in "q[0]" and "force (x)".
    const std::vector<std::string> path = name_words(reader);
    const auto is_no_unit = [&](const std::string& word) {
      return word.find_first_of("0123456789") == 0 || std::ranges::count(path, word) > 0;
    };
    if (!std::ranges::all_of(name_words(heading.bracketed), is_no_unit)) {
      demand_.warn(
          fmt::format("'{}' in the heading '{}' is no known unit, so the numbers are "
                      "taken as they are; {} {}",
                      heading.bracketed, heading.text, reader, wanted));
    }
    return {column};
  }

  static constexpr std::size_t unmatched = SIZE_MAX;

  std::vector<Heading> headings_;
  const std::vector<NumberStyle>& styles_;
  const Location& where_;
  const ActionDemand& demand_;
  const Action& action_;
  std::optional<std::size_t> episode_, step_, time_;
};

}  // namespace

bool is_key_heading(const std::string& heading) {
  const Heading parsed(heading);
  return is_headed(parsed, {"episode", "step"}) || is_time_heading(parsed);
}

CsvColumns choose_csv_columns(const std::vector<std::string>& headings,
                              const std::vector<NumberStyle>& styles, const Location& where,
                              const ActionDemand& demand) {
  return ColumnChooser(headings, styles, where, demand).choose();
}

}  // namespace kiln

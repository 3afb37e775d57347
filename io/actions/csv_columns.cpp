#include "io/actions/csv_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/actions/csv_keys.h"
#include "io/actions/heading_doubts.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

std::string_view name_of_key(CsvKey key) {
  return key == CsvKey::episode ? "episode" : key == CsvKey::step ? "step" : "time";
}

/// pandas writes the numbers of its rows under no heading, and reads that as "Unnamed: 0".
bool is_index_heading(const Heading& heading) {
  return heading.text.empty() || heading.text.starts_with("Unnamed: ");
}

class ColumnChooser {
 public:
  ColumnChooser(std::string_view text, const CsvSurvey& survey, const ActionDemand& demand)
      : text_(text),
        survey_(survey),
        headings_(survey.headings.begin(), survey.headings.end()),
        styles_(survey.styles),
        where_(survey.top),
        demand_(demand),
        action_(demand.action) {}

  CsvColumns choose() {
    for (const CsvKey key : {CsvKey::episode, CsvKey::step, CsvKey::time})
      column_of(key) = find_only([&](const Heading& h) { return key_named_by(h) == key; });
    const std::vector<std::size_t> values = choose_values();
    if (!headings_.empty()) judge_unused(values);

    CsvColumns columns;
    if (episode_) columns.episode = {*episode_};
    if (step_) columns.step = {*step_};
    if (time_ && !step_) columns.time = in_unit(*time_, "s", "the time");
    // An action has one unit for each input, or one for all.
    const std::vector<std::string_view> units = split_words(action_.units, ",");
    for (std::size_t input = 0; input < values.size(); ++input) {
      std::string_view unit = units.empty() ? "" : units[std::min(input, units.size() - 1)];
      if (unit.starts_with(' ')) unit.remove_prefix(1);
      if (!headings_.empty() && action_.columns.empty()) check_meaning(values[input], input, unit);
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

  std::optional<std::size_t>& column_of(CsvKey key) {
    return key == CsvKey::episode ? episode_ : key == CsvKey::step ? step_ : time_;
  }

  bool is_key(std::size_t column) const {
    return column == episode_ || column == step_ || column == time_;
  }

  bool lacks(CsvKey key) const {
    return key == CsvKey::episode ? !episode_ : key != CsvKey::none && !step_ && !time_;
  }

  /// The table is read for this only if a column is in question.
  const ColumnTrend& trend(std::size_t column) {
    if (trends_.empty()) trends_ = measure_column_trends(text_, survey_);
    return trends_[column];
  }

  KeyGuess guess(std::size_t column) {
    const std::int64_t restarts = episode_ ? trend(*episode_).rises : 0;
    return guess_key(headings_[column], trend(column), restarts, action_.decimation);
  }

  /// The columns that no key, no input and no other action of the scene takes.
  std::vector<std::size_t> unused_columns(const std::vector<std::size_t>& values) const {
    std::vector<bool> is_used(headings_.size());
    for (const std::size_t column : values) is_used[column] = true;
    for (const Action& other : demand_.scene_actions) {
      if (other.name == action_.name || other.file.text != action_.file.text) continue;
      for (const std::int32_t found : match_headings(headings_, other.paths, other.name, true)) {
        if (found >= 0) is_used[found] = true;
      }
      for (std::size_t column = 0; column < headings_.size(); ++column) {
        const auto is_it = [&](const std::string& name) {
          return name == headings_[column].text || name_words(name) == headings_[column].words;
        };
        if (is_it(other.name) || std::ranges::any_of(other.columns, is_it)) is_used[column] = true;
      }
    }
    std::vector<std::size_t> unused;
    for (std::size_t column = 0; column < headings_.size(); ++column) {
      if (!is_used[column] && !is_key(column)) unused.push_back(column);
    }
    return unused;
  }

  /// Takes as keys those of the columns that plainly are, and returns the others.
  std::vector<std::size_t> take_plain_keys(std::vector<std::size_t> columns) {
    // Episodes come first, since times start again in each.
    for (const CsvKey key : {CsvKey::episode, CsvKey::time, CsvKey::step}) {
      if (!lacks(key)) continue;
      std::vector<std::size_t> plain = columns;
      std::erase_if(plain, [&](std::size_t column) {
        return key_suggested_by(headings_[column]) != key || !guess(column).is_sure ||
               (is_chosen_ && starts_outside_run(column, key));
      });
      if (plain.size() != 1) continue;
      column_of(key) = plain[0];
      std::erase(columns, plain[0]);
    }
    return columns;
  }

  /// A log's clock or its own numbering, which a scene that chose its columns does not mean.
  bool starts_outside_run(std::size_t column, CsvKey key) {
    const double first = trend(column).first * headings_[column].unit.factor;
    if (key == CsvKey::episode) return first > 0;
    return first > static_cast<double>(demand_.steps) * (key == CsvKey::time ? demand_.dt : 1);
  }

  /// Finds keys among the columns that no input takes, and names those that are left out.
  void judge_unused(const std::vector<std::size_t>& values) {
    const bool has_named_time = step_ || time_;
    std::vector<std::string_view> left_out;
    for (const std::size_t column : take_plain_keys(unused_columns(values))) {
      const Heading& heading = headings_[column];
      const bool is_suggested = key_suggested_by(heading) != CsvKey::none;
      if (!action_.columns.empty() && !is_suggested) continue;
      const KeyGuess guessed = guess(column);
      if (!action_.columns.empty() && !guessed.is_sure) continue;
      const bool is_index = is_index_heading(heading) && trend(column).is_whole;
      if (is_index && trend(column).counts_rows) continue;
      // The time may be in two columns, of seconds and of nanoseconds.
      const bool may_add_to_time = heading.unit.base == "s" && !has_named_time;
      if (!is_index && (lacks(guessed.key) || may_add_to_time)) {
        name_doubt(heading, guessed);
      } else if (trend(column).count > 0 && action_.columns.empty()) {
        left_out.emplace_back(heading.text);
      }
    }
    if (left_out.empty()) return;
    demand_.warn(
        fmt::format("the numbers under '{}' in its file are not used; list the columns "
                    "that are meant under 'columns'",
                    fmt::join(left_out, "', '")));
  }

  void name_doubt(const Heading& heading, const KeyGuess& guessed) const {
    if (guessed.key == CsvKey::none) return;
    const std::string cause = fmt::format("the column '{}' may be the {}, since it {}",
                                          heading.text, name_of_key(guessed.key), guessed.reason);
    const std::string remedy = fmt::format(
        "head it {} and count from 0 if so, or else {}",
        guessed.key == CsvKey::episode ? "'episode'" : "'time' (in seconds) or 'step'",
        action_.columns.empty() ? "list the inputs' columns under 'columns'" : "rename it");
    if (!is_chosen_) throw InputError(where_, cause, remedy);
    demand_.warn(fmt::format("{}, but is not used; {}", cause, remedy));
  }

  /// Refuses a column for an input if its heading says that it is something else.
  void check_meaning(std::size_t column, std::size_t input, std::string_view unit) {
    const Heading& heading = headings_[column];
    const std::string& path = action_.paths[input];
    const std::vector<std::string> own = name_words(path + " " + action_.name);
    const auto is_own = [&](const std::string& word) { return std::ranges::count(own, word) > 0; };
    if (std::ranges::all_of(heading.words, is_own)) return;
    std::string meaning(foreign_quantity(heading, path, unit));
    if (const CsvKey key = key_suggested_by(heading); lacks(key) && guess(column).is_sure &&
                                                      trend(column).rises > 0 &&
                                                      std::ranges::none_of(heading.words, is_own)) {
      meaning = fmt::format("the {}", name_of_key(key));
    }
    if (meaning.empty()) return;
    throw InputError(
        where_,
        fmt::format("the heading '{}' names {}, but its column would go to {}{}", heading.text,
                    meaning, path, unit == "1" ? "" : fmt::format(", which is in {}", unit)),
        "correct the table or the action's 'input', or list the columns under "
        "'columns' to take them as they are");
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

  std::vector<std::size_t> choose_values() {
    is_chosen_ = true;
    if (!action_.columns.empty()) return counted_out(listed_columns());
    if (const auto own = action_.width() == 1 ? find_named(action_.name) : std::nullopt)
      return {*own};
    is_chosen_ = false;

    std::vector<std::size_t> free;
    for (std::size_t column = 0; column < styles_.size(); ++column) {
      if (is_key(column)) continue;
      if (headings_.empty() || !is_index_heading(headings_[column])) free.push_back(column);
    }
    const auto has_surplus = [&] { return std::ssize(free) > action_.width(); };
    if (has_surplus() && !headings_.empty()) {
      const std::vector<std::size_t> named = match(free, true);
      if (std::ranges::count(named, unmatched) == 0) return named;
      free = take_plain_keys(std::move(free));
    }
    if (has_surplus()) std::erase_if(free, [&](std::size_t c) { return !styles_[c].has_numbers; });
    for (std::size_t i = 0; has_surplus() && !headings_.empty() && i < free.size(); ++i) {
      const Heading& heading = headings_[free[i]];
      if (lacks(key_suggested_by(heading))) name_doubt(heading, guess(free[i]));
    }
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

  std::vector<Heading> headings_of(const std::vector<std::size_t>& columns) const {
    std::vector<Heading> among;
    among.reserve(columns.size());
    for (const std::size_t column : columns) among.push_back(headings_[column]);
    return among;
  }

  std::vector<std::size_t> match(const std::vector<std::size_t>& columns, bool strictly) const {
    const std::vector<Heading> among = headings_of(columns);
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
    const std::string doubt = doubt_of_order(headings_of(columns), action_.paths, action_.name);
    if (!doubt.empty()) {
      demand_.warn(doubt +
                   "; name each column after its input, or list them in order under 'columns'");
    }
    return columns;
  }

  CsvColumn in_unit(std::size_t column, std::string_view unit, std::string_view reader) {
    if (headings_.empty()) return {column};
    const Heading& heading = headings_[column];
    const std::vector<std::string> path = name_words(reader);
    const auto is_of_name = [&](const std::string& word) {
      return std::ranges::count(path, word) + std::ranges::count(heading.words, word) > 0;
    };
    // A joint may be called "mm_stage".
    if (heading.bracketed.empty() && !heading.unit.base.empty() &&
        std::ranges::all_of(name_words(heading.text), is_of_name) &&
        heading.text.find("\u00b0") == std::string::npos) {
      return {column};
    }
    if (heading.unit.base == unit) return {column, heading.unit.factor};
    const std::string wanted = unit == "1" ? "has no unit" : fmt::format("is in {}", unit);
    if (heading.bracketed.empty()) {
      check_bare_heading(heading, unit, fmt::format("{} {}", reader, wanted));
      return {column};
    }
    if (!heading.unit.base.empty() || unit == "s") {
      throw InputError(where_,
                       fmt::format("the heading '{}' has the unit '{}', but {} {}", heading.text,
                                   heading.bracketed, reader, wanted),
                       "correct the heading, or choose another column");
    }
    // Brackets also hold indices and names, as in "q[0]" and "force (x)".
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

  /// For a heading with no brackets, whose numbers are not converted.
  void check_bare_heading(const Heading& heading, std::string_view unit,
                          const std::string& wanted) {
    if (heading.unit.factor != 1 || heading.unit.base.find('/') != std::string_view::npos) {
      demand_.warn(
          fmt::format("the heading '{}' seems to have a unit of another kind, so the "
                      "numbers are taken as they are; {}",
                      heading.text, wanted));
    } else if (unit.starts_with("rad") && !std::exchange(has_read_preamble_, true)) {
      const auto is_degrees = [](const std::string& w) { return is_listed(w, "deg degrees"); };
      if (std::ranges::none_of(name_words(survey_.preamble), is_degrees)) return;
      demand_.warn(
          fmt::format("the text above its table speaks of degrees, but '{}' has no unit "
                      "and is taken as {}; put the unit in each heading, as in 'a [deg]'",
                      heading.text, unit));
    }
  }

  static constexpr std::size_t unmatched = SIZE_MAX;

  std::string_view text_;
  const CsvSurvey& survey_;
  std::vector<Heading> headings_;
  const std::vector<NumberStyle>& styles_;
  const Location& where_;
  const ActionDemand& demand_;
  const Action& action_;
  std::optional<std::size_t> episode_, step_, time_;
  std::vector<ColumnTrend> trends_;
  bool is_chosen_ = false;  ///< The scene names the columns, by 'columns' or by the action's name.
  bool has_read_preamble_ = false;
};

}  // namespace

CsvColumns choose_csv_columns(std::string_view text, const CsvSurvey& survey,
                              const ActionDemand& demand) {
  return ColumnChooser(text, survey, demand).choose();
}

}  // namespace kiln

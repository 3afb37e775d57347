#include "io/actions/csv_keys.h"

#include <algorithm>

namespace kiln {
namespace {

// Lists of words, for is_listed().
constexpr std::string_view episode_words = "episode episodes ep";
constexpr std::string_view step_words = "step steps timestep timesteps";
constexpr std::string_view time_words =
    "time times timestamp timestamps stamp elapsed simtime seconds sec secs";
/// These count something, but a video's frame need not be a step, nor a run an episode.
constexpr std::string_view step_like_words = "frame frames tick ticks iter iteration sample";
constexpr std::string_view episode_like_words = "run trial rollout traj trajectory env demo";
/// These leave the meaning of a key's name as it is.
constexpr std::string_view qualifiers =
    "id idx index no nr num number sim simulation from since start rel relative header field";

bool has_word_of(const Heading& heading, std::string_view list) {
  return std::ranges::any_of(heading.words,
                             [&](const std::string& word) { return is_listed(word, list); });
}

/// Whether it has a word of `list`, and besides only qualifiers and words of `also`.
bool has_only_words_of(const Heading& heading, std::string_view list, std::string_view also = "") {
  return has_word_of(heading, list) && std::ranges::all_of(heading.words, [&](const auto& word) {
           return is_listed(word, list) || is_listed(word, qualifiers) || is_listed(word, also);
         });
}

bool is_headed(const Heading& heading, std::string_view names) {
  std::string name;
  for (const std::string& word : heading.words) name += word;
  return is_listed(name, names);
}

/// `is_ordered` is whether the numbers could be times.
KeyGuess guess_suggested_key(const Heading& heading, const ColumnTrend& trend, bool is_ordered,
                             std::int64_t decimation) {
  const CsvKey key = key_suggested_by(heading);
  bool is_sure = false;
  if (key == CsvKey::episode) {
    is_sure = has_only_words_of(heading, episode_words) && trend.is_whole && trend.falls == 0;
  } else if (key == CsvKey::step) {
    // Rows that are numbered from 0 read the same whatever is counted. With a decimation, a
    // "timestep" is as often a decision as a step.
    const bool is_step = has_only_words_of(heading, step_words, "time");
    is_sure = decimation == 1 && trend.is_whole && is_ordered &&
              (is_step || (trend.counts_rows && trend.first == 0));
  } else {
    is_sure = is_ordered && (is_headed(heading, "t") || has_only_words_of(heading, time_words) ||
                             (heading.unit.base == "s" && trend.first == 0 && trend.count > 1));
  }
  return {key, is_sure, heading.unit.base == "s" ? "has a unit of time" : "is named like it"};
}

}  // namespace

CsvKey key_named_by(const Heading& heading) {
  if (is_headed(heading, "episode")) return CsvKey::episode;
  if (is_headed(heading, "step")) return CsvKey::step;
  const bool is_time_in_unknown_unit =
      !heading.bracketed.empty() &&
      is_headed(Heading(heading.text.substr(0, heading.text.find_last_of("[("))), "time");
  const bool is_time = is_headed(heading, "time") || is_time_in_unknown_unit ||
                       (heading.unit.base == "s" && is_headed(heading, "t timestamp elapsed"));
  return is_time ? CsvKey::time : CsvKey::none;
}

CsvKey key_suggested_by(const Heading& heading) {
  if (heading.unit.base == "s") return CsvKey::time;
  if (!heading.unit.base.empty()) return CsvKey::none;
  if (has_only_words_of(heading, step_words, "time episode") ||
      has_only_words_of(heading, step_like_words)) {
    return CsvKey::step;
  }
  if (is_headed(heading, "t dt ts") || has_word_of(heading, time_words)) return CsvKey::time;
  const bool is_episode =
      has_only_words_of(heading, episode_words) || has_only_words_of(heading, episode_like_words);
  return is_episode ? CsvKey::episode : CsvKey::none;
}

KeyGuess guess_key(const Heading& heading, const ColumnTrend& trend, std::int64_t restarts,
                   std::int64_t decimation) {
  if (trend.has_clock_times) return {CsvKey::time, false, "holds times of day"};
  if (trend.count == 0) return {};
  const bool is_ordered = trend.falls <= restarts && (trend.rises > 0 || trend.first == 0);
  if (key_suggested_by(heading) != CsvKey::none)
    return guess_suggested_key(heading, trend, is_ordered, decimation);
  const bool is_quantity = !heading.unit.base.empty() || has_word_of(heading, "x y z fx fy fz");
  if (is_quantity || !is_ordered || trend.rises == 0 || trend.first < 0) return {};
  if (trend.repeats == 0)
    return {trend.is_whole ? CsvKey::step : CsvKey::time, false, "rises steadily"};
  if (trend.is_whole && trend.falls == 0) return {CsvKey::episode, false, "numbers groups of rows"};
  return {};
}

}  // namespace kiln

// The key columns of a CSV table, which say when a row holds: the episode, the step and the time.
#pragma once

#include <cstdint>
#include <string>

#include "io/actions/csv_trends.h"
#include "io/actions/headings.h"

namespace kiln {

enum class CsvKey : std::uint8_t { none, episode, step, time };

/// The key that a heading such as "step" or "Time [ms]" names, whatever its column holds.
CsvKey key_named_by(const Heading& heading);

/// The key that a heading such as "episode_id", "frame" or "Zeit [s]" may name.
CsvKey key_suggested_by(const Heading& heading);

struct KeyGuess {
  CsvKey key = CsvKey::none;
  bool is_sure = false;
  std::string reason;  ///< Such as "rises steadily".
};

/// Judges a column by its heading and its numbers. Times may start again `restarts` times, which
/// is once for each episode but the first.
KeyGuess guess_key(const Heading& heading, const ColumnTrend& trend, std::int64_t restarts,
                   std::int64_t decimation);

}  // namespace kiln

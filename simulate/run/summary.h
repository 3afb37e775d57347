#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "simulate/run/recording.h"

namespace kiln {

/// How a run's episodes ended.
struct Outcomes {
  struct InvalidEpisode {
    std::int64_t episode = 0;
    std::string reason;
  };
  struct FailedCondition {
    std::int64_t episodes = 0;
    std::int64_t first_episode = 0;
    FailedExpectation first;
  };
  static constexpr std::size_t most_listed = 10;

  std::int64_t count(EpisodeStatus status) const {
    return counts.at(static_cast<std::size_t>(status));
  }

  std::array<std::int64_t, 4> counts{};  ///< By EpisodeStatus.
  std::int64_t steps = 0;                ///< Over all episodes.
  std::int64_t frames = 0;
  std::vector<InvalidEpisode> invalid;             ///< The first few.
  std::map<std::int32_t, FailedCondition> failed;  ///< By index into Scene::expect.
  Accuracy worst = unknown_accuracy;               ///< Of what was measured.
  std::int64_t beyond_tolerance = 0;               ///< How many episodes that are not invalid.
};

/// Adds to `outcomes`, which are those of earlier episodes.
Outcomes count_outcomes(Recording& recording, Outcomes outcomes = {});

/// The run's hash, from the stored hashes of the frames.
std::uint64_t run_hash_of(Recording& recording);

/// Reads every row, and holds each frame to its hash. Returns the first few faults.
std::vector<std::string> verify_rows(Recording& recording);

}  // namespace kiln

#include "simulate/run/summary.h"

#include <fmt/core.h>

#include <cmath>

namespace kiln {

Outcomes count_outcomes(Recording& recording, Outcomes outcomes) {
  for (std::int64_t row = 0; row < std::ssize(recording.episodes()); ++row) {
    const std::int64_t episode = recording.episodes()[static_cast<std::size_t>(row)];
    const EpisodeEnd end = recording.end(row);
    ++outcomes.counts.at(static_cast<std::size_t>(end.status));
    outcomes.steps += end.steps;
    outcomes.frames += recording.frame_count(row);
    if (end.status == EpisodeStatus::invalid && outcomes.invalid.size() < Outcomes::most_listed) {
      outcomes.invalid.push_back({episode, end.reason});
    }
    for (const AccuracyField& field : accuracy_fields) {
      double& worst = outcomes.worst.*field.value;
      const double error = end.accuracy.*field.value;
      if (std::isnan(worst) || error > worst) worst = error;
    }
    if (end.accuracy.share_of_tolerance > 1 && end.status != EpisodeStatus::invalid)
      ++outcomes.beyond_tolerance;
    for (const FailedExpectation& failure : end.failures) {
      const Outcomes::FailedCondition first{0, episode, failure};
      ++outcomes.failed.try_emplace(failure.condition, first).first->second.episodes;
    }
  }
  return outcomes;
}

std::uint64_t run_hash_of(Recording& recording) {
  std::uint64_t hash = 0;
  Frame frame;
  for (std::int64_t row = 0; row < std::ssize(recording.episodes()); ++row) {
    const std::int64_t frames = recording.frame_count(row);
    for (std::int64_t index = 0; index < frames; ++index) {
      recording.read_frame_stamp(row, index, frame);
      hash = extend_run_hash(hash, frame.hash);
    }
  }
  return hash;
}

std::vector<std::string> verify_rows(Recording& recording) {
  std::vector<std::string> faults;
  const Layout& layout = recording.header().layout;
  Frame frame;
  EventBlock event_block;
  for (std::int64_t row = 0; row < std::ssize(recording.episodes()); ++row) {
    const std::int64_t episode = recording.start(row).episode;
    for (std::int64_t index = 0; index < recording.frame_count(row); ++index) {
      std::uint64_t event_block_hash = 0;
      for (EventBlockCursor cursor; recording.read_event_block(row, index, cursor, event_block);)
        event_block_hash = extend_event_block_hash(event_block_hash, layout, event_block.data);
      recording.read_frame(row, index, frame);
      if (frame.hash == hash_frame(layout, frame, event_block_hash)) continue;
      if (faults.size() == Outcomes::most_listed) continue;
      faults.push_back(fmt::format("episode {}, step {}: the frame does not match its hash",
                                   episode, frame.step));
    }
    const std::int64_t checkpoints = std::ssize(recording.checkpoint_steps(row));
    for (std::int64_t index = 0; index < checkpoints; ++index)
      recording.read_checkpoint(row, index);
  }
  const std::vector<std::string> damage = recording.damage();
  faults.insert(faults.begin(), damage.begin(), damage.end());
  return faults;
}

}  // namespace kiln

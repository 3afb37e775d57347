#include "simulate/run/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace kiln {
namespace {

class ComparingSink final : public Sink {
 public:
  ComparingSink(Comparer& comparer, const Layout& layout, std::mutex& reading)
      : comparer_(comparer), layout_(layout), reading_(reading) {}

  void accept(Segment segment) override {
    const std::lock_guard lock(reading_);
    if (!comparer_.has_begun(segment.episode)) {
      comparer_.begin(segment.episode, segment.first_frame, segment.after_step,
                      std::move(segment.start));
    }
    Unpacker frames(segment.frames);
    while (!frames.rest().empty()) {
      if (unpack_event_block(layout_, frames, event_block_)) {
        comparer_.compare(segment.episode, event_block_);
      } else {
        unpack_frame(layout_, frames, frame_);
        comparer_.compare(segment.episode, frame_);
      }
    }
    if (segment.end) comparer_.end(segment.episode, *segment.end);
  }

 private:
  Comparer& comparer_;
  const Layout& layout_;
  std::mutex& reading_;
  Frame frame_;
  EventBlock event_block_;
};

ReplayItem item_from_step(Recording& recording, std::int64_t row, std::int64_t from) {
  const std::vector<std::int64_t> steps = recording.checkpoint_steps(row);
  const auto after = std::ranges::upper_bound(steps, from);
  if (after != steps.begin()) return {row, after - steps.begin() - 1, *(after - 1)};
  throw InputError(
      {recording.name()}, fmt::format("there is no checkpoint at or before step {}", from),
      steps.empty() ? "record the run with record.checkpoint_every, or leave out --from"
                    : fmt::format("the first is at step {}", steps.front()));
}

}  // namespace

std::vector<ReplayItem> choose_replay_items(Recording& recording,
                                            std::optional<std::int64_t> episode,
                                            std::int64_t from) {
  const std::int64_t first = episode ? recording.require_row(*episode) : 0;
  const std::int64_t end = episode ? first + 1 : std::ssize(recording.episodes());
  std::vector<ReplayItem> items;
  std::int64_t longest = 0;
  for (std::int64_t row = first; row < end; ++row) {
    const std::int64_t steps = recording.end(row).steps;
    longest = std::max(longest, steps);
    if (from == 0) items.push_back({row});
    if (from > 0 && from <= steps) items.push_back(item_from_step(recording, row, from));
  }
  if (from == 0 || !items.empty()) return items;
  throw InputError({recording.name()},
                   fmt::format("--from is {}, but the run ends at step {}", from, longest),
                   "start from an earlier step");
}

Job replay_job(Recording& recording, const ReplayItem& item) {
  Job job{.episode = recording.episodes()[static_cast<std::size_t>(item.row)]};
  if (item.checkpoint >= 0) job.from = recording.read_checkpoint(item.row, item.checkpoint);
  return job;
}

RecordedDecisions::RecordedDecisions(Recording& recording)
    : rows_(std::max<std::size_t>(1, recording.header().decision_names.size()),
            [this, &recording](std::int64_t episode, std::int64_t first, std::int64_t count,
                               std::vector<float>& rows) {
              const std::lock_guard lock(reading_);
              recording.read_decisions(recording.require_row(episode), first, count, rows);
            }) {}

void RecordedDecisions::decide(std::span<DecisionRequest* const> requests,
                               const std::atomic<bool>& /*stop*/) {
  for (DecisionRequest* request : requests) {
    const std::span<const float> row = rows_.row(request->episode, request->index);
    if (row.empty()) {
      request->decision.back() = 1;
    } else {
      Unpacker::require(row.size() == request->decision.size());
      std::ranges::copy(row, request->decision.begin());
    }
    if (request->is_last()) rows_.forget(request->episode);
  }
}

Comparison replay_and_compare(Recording& recording, const std::vector<ReplayItem>& items,
                              const RunHeader& header, const Tolerances& tolerances, Runner& runner,
                              RunControl& control) {
  RecordedDecisions decisions(recording);
  std::mutex& reading = decisions.reading();
  Comparer comparer(recording, header, tolerances, true);
  ComparingSink sink(comparer, header.layout, reading);
  auto next = items.begin();
  const auto next_job = [&]() -> std::optional<Job> {
    if (next == items.end()) return std::nullopt;
    const std::lock_guard lock(reading);
    return replay_job(recording, *next++);
  };
  runner.run(next_job, sink, control, &decisions);
  return comparer.result();
}

}  // namespace kiln

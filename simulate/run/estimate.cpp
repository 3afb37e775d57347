#include "simulate/run/estimate.h"

#include <algorithm>
#include <cmath>
#include <future>

#include "simulate/run/rows.h"

namespace kiln {
namespace {

/// An episode's number, status, reason, steps and offsets.
constexpr double episode_entry_bytes = 70;
/// A frame's step, time, hash and an offset of events.
constexpr double frame_entry_bytes = 32;

double row_bytes_of(const Layout& layout, Cadence cadence) {
  std::size_t bytes = 0;
  for (const Channel& channel : layout.channels) {
    if (channel.cadence == cadence) bytes += row_size(channel);
  }
  return static_cast<double>(bytes);
}

/// Measures the parts of a recording whose size the layout does not give.
class MeasuringSink final : public Sink {
 public:
  explicit MeasuringSink(const Layout& layout) : layout_(layout) {}

  void accept(Segment segment) override {
    if (segment.start) asset_samples += static_cast<double>(segment.start->assets.size());
    if (segment.end && segment.end->status == EpisodeStatus::invalid) ++invalid;
    event_bytes += static_cast<double>(segment.decisions.size() * sizeof(float));
    if (segment.checkpoint)
      checkpoint_bytes = std::max(checkpoint_bytes, segment.checkpoint->state.size());
    for (Unpacker frames(segment.frames); !frames.rest().empty();) {
      if (unpack_event_block(layout_, frames, event_block_)) {
        count_events(event_block_.data);
      } else {
        unpack_frame(layout_, frames, frame_);
        count_events(frame_.data);
      }
    }
  }

  double asset_samples = 0;
  double event_bytes = 0;
  std::size_t checkpoint_bytes = 0;
  std::int64_t invalid = 0;

 private:
  void count_events(const ChannelData& data) {
    for (std::size_t index = 0; index < data.size(); ++index) {
      if (layout_.channels[index].cadence == Cadence::event)
        event_bytes += static_cast<double>(data[index].size());
    }
  }

  const Layout& layout_;
  Frame frame_;
  EventBlock event_block_;
};

/// How many multiples of `stride` lie strictly between 0 and `steps`.
double strides_within(double steps, std::int64_t stride) {
  return stride > 0 ? std::max(0.0, std::ceil(steps / static_cast<double>(stride)) - 1) : 0;
}

double bytes_of_an_episode(const RunPlan& plan, const RunHeader& header, double steps,
                           std::size_t checkpoint_bytes) {
  const double frames = (steps > 0 ? 2 : 1) + strides_within(steps, plan.frame_every);
  return episode_entry_bytes + row_bytes_of(header.layout, Cadence::episode) +
         static_cast<double>(sizeof(double) * header.sample_keys.size()) +
         (frames * (frame_entry_bytes + row_bytes_of(header.layout, Cadence::frame))) +
         (strides_within(steps, plan.checkpoint_every) * static_cast<double>(checkpoint_bytes));
}

}  // namespace

RunEstimate estimate_run(const RunPlan& plan, const RunHeader& header, Runner& runner,
                         RunClock::duration limit, Decider* decider) {
  const RunClock::time_point started = RunClock::now();
  std::int64_t begun = 0;
  const auto next_job = [&]() -> std::optional<Job> {
    const bool is_late = begun >= runner.envs() && RunClock::now() > started + (limit / 2);
    if (is_late || begun == header.episode_count) return std::nullopt;
    return Job{header.first_episode + begun++};
  };
  RunControl control;
  MeasuringSink sink(header.layout);
  auto trial =
      std::async(std::launch::async, [&] { runner.run(next_job, sink, control, decider); });
  while (trial.wait_for(limit) == std::future_status::timeout) {
    if (control.steps_taken > 0) control.stop = true;
  }
  trial.get();
  if (begun == 0) return {};

  // Steps that an early end made needless count as covered.
  const auto episodes = static_cast<double>(header.episode_count);
  const auto covered = static_cast<double>(control.steps_taken + control.steps_skipped);
  const double per_episode = episodes / static_cast<double>(begun);
  const double scale =
      covered > 0 ? episodes * static_cast<double>(plan.steps) / covered : per_episode;
  const double steps = scale * static_cast<double>(control.steps_taken);
  const double episode_bytes =
      bytes_of_an_episode(plan, header, steps / episodes, sink.checkpoint_bytes);
  return {.steps = steps,
          .seconds = scale * seconds_since(started),
          .bytes = (episodes * episode_bytes) + (scale * sink.event_bytes),
          .asset_samples = per_episode * sink.asset_samples,
          .tried_episodes = begun,
          .tried_steps = control.steps_taken,
          .invalid_episodes = sink.invalid};
}

}  // namespace kiln

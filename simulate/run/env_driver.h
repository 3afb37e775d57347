#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "simulate/run/decider.h"
#include "simulate/run/env_episode.h"
#include "simulate/run/run_plan.h"
#include "simulate/run/segment.h"

namespace kiln {

using RunClock = std::chrono::steady_clock;

inline double seconds_in(RunClock::duration span) {
  return std::chrono::duration<double>(span).count();
}
inline double seconds_since(RunClock::time_point start) {
  return seconds_in(RunClock::now() - start);
}

/// An episode to run, from its start or from a checkpoint.
struct Job {
  std::int64_t episode = 0;
  std::optional<Checkpoint> from;
};

/// What the envs of one world share. One thread uses it.
struct EnvContext {
  const RunPlan& plan;
  World& world;
  Sink& sink;
  std::size_t segment_bytes;  ///< A segment is sent once it holds this much.
  ChannelData whole;          ///< Rows as the world gives them.
  Frame frame;
  RunClock::duration copy_time{};
};

/// Runs the episodes of one env for a batch: gets their decisions, checks and records them.
class EnvDriver {
 public:
  EnvDriver(EnvContext& context, int index);

  bool is_running() const { return running_; }
  std::int64_t step() const { return episode_.step(); }
  RunClock::time_point last_saved() const { return last_saved_; }

  /// The episode may end at once, if it is invalid or has no steps.
  void begin(const Job& job);
  /// What after_step() will have to do. `more` may change the world, or need its live state.
  enum class Due : std::uint8_t { nothing, frame, more };
  Due due() const;
  /// Call it after each step of the world.
  void after_step();
  /// After begin() or after_step(), the episode may wait for a decision. Null if it does not.
  DecisionRequest* request() { return is_waiting_ ? &request_ : nullptr; }
  /// Goes on once the request is answered. The world must not step before that.
  void take_decision();
  /// Sends a checkpoint from which the run can be resumed.
  void save_progress() { send_checkpoint(false); }

 private:
  void settle_step();
  void ask();
  void end_on_bad_decision(std::size_t column);
  void conclude_step(std::span<const float> decision);
  void schedule_next_stop();
  void gather_events();
  void check_expectations(Condition::When when);
  std::optional<EpisodeEnd> ending();
  void take_events();
  void record_frame();
  void record_event_block();
  void send_checkpoint(bool kept);
  void restore(const Checkpoint& checkpoint);
  void send_segment();

  EnvContext& context_;
  int index_;
  bool running_ = false;
  std::int64_t next_stop_ = 0;   ///< The next step with a frame, action, check or checkpoint.
  ChannelData events_;           ///< Since the last frame or event block, in the world's layout.
  std::int64_t frame_step_ = 0;  ///< The step of the last frame.
  std::uint64_t event_block_hash_ = 0;  ///< The hash of the event blocks since that frame.
  std::vector<FailedExpectation> failures_;
  std::optional<EpisodeEnd> end_;
  EnvEpisode episode_;
  DecisionRequest request_;
  bool is_waiting_ = false;
  std::int64_t decision_count_ = 0;
  Segment segment_;
  RunClock::time_point last_saved_;
};

}  // namespace kiln

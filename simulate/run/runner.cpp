#include "simulate/run/runner.h"

#include <algorithm>
#include <mutex>

#include "core/threads.h"
#include "simulate/run/background_sink.h"

namespace kiln {
namespace {

/// Frames wait in their envs until a segment is full. All envs together hold about this much.
constexpr std::size_t waiting_frame_bytes = std::size_t{16} << 20;
constexpr std::size_t smallest_segment_bytes = std::size_t{8} << 10;
constexpr std::size_t largest_segment_bytes = std::size_t{256} << 10;

using Decide = std::function<void(std::span<DecisionRequest* const>)>;

/// Steps one world until it has no more episodes.
class EnvGroup {
 public:
  EnvGroup(EnvContext& context, int envs, const Runner::NextJob& next_job, const Decide& decide,
           RunControl& control)
      : context_(context), next_job_(next_job), decide_(decide), control_(control) {
    envs_.reserve(static_cast<std::size_t>(envs));
    for (int index = 0; index < envs; ++index) envs_.emplace_back(context, index);
  }

  void run(RunClock::duration save_interval) {
    for (EnvDriver& env : envs_) refill(env);
    answer_requests();
    while (running_ > 0 && !control_.stop.load(std::memory_order_relaxed)) {
      step_ahead(save_interval);
      follow_step();
      answer_requests();
      if (save_interval > RunClock::duration::zero())
        save_older_than(RunClock::now() - save_interval);
    }
    if (!control_.is_trial) save_older_than(RunClock::time_point::max());
  }

 private:
  /// Takes a step, and more for as long as recording the one before is all that there is to do.
  void step_ahead(RunClock::duration save_interval) {
    const RunClock::time_point pause = save_interval > RunClock::duration::zero()
                                           ? RunClock::now() + save_interval / 16
                                           : RunClock::time_point::max();
    context_.world.step();
    while (only_frames_are_due() && !control_.stop && RunClock::now() < pause) {
      context_.world.read_and_step([this] { follow_step(); });
    }
  }

  bool only_frames_are_due() const {
    EnvDriver::Due most = EnvDriver::Due::nothing;
    for (const EnvDriver& env : envs_) most = std::max(most, env.due());
    return most == EnvDriver::Due::frame;
  }

  void follow_step() {
    control_.steps_taken.fetch_add(running_, std::memory_order_relaxed);
    for (EnvDriver& env : envs_) {
      if (!env.is_running()) continue;
      env.after_step();
      replace_if_ended(env);
    }
  }

  /// All waiting envs ask together. An answer may end an episode, and the next one then asks too.
  void answer_requests() {
    while (context_.plan.physics.controls.has_decisions()) {
      requests_.clear();
      for (EnvDriver& env : envs_) {
        if (DecisionRequest* request = env.request()) requests_.push_back(request);
      }
      if (requests_.empty()) return;
      decide_(requests_);
      for (EnvDriver& env : envs_) {
        if (env.request() == nullptr) continue;
        env.take_decision();
        replace_if_ended(env);
      }
    }
  }

  void replace_if_ended(EnvDriver& env) {
    if (env.is_running()) return;
    count_ended(env);
    refill(env);
  }

  void refill(EnvDriver& env) {
    while (!env.is_running() && !control_.stop) {
      const std::optional<Job> job = next_job_();
      if (!job) return;
      env.begin(*job);
      ++running_;
      control_.steps_skipped += env.step();
      control_.steps_resumed += env.step();
      if (!env.is_running()) count_ended(env);
    }
  }

  void count_ended(const EnvDriver& env) {
    --running_;
    ++control_.episodes_done;
    control_.steps_skipped += context_.plan.steps - env.step();
  }

  void save_older_than(RunClock::time_point limit) {
    for (EnvDriver& env : envs_) {
      if (env.is_running() && env.last_saved() < limit) env.save_progress();
    }
  }

  EnvContext& context_;
  const Runner::NextJob& next_job_;
  const Decide& decide_;
  RunControl& control_;
  std::vector<DecisionRequest*> requests_;
  std::vector<EnvDriver> envs_;
  std::int64_t running_ = 0;
};

}  // namespace

Runner::Runner(const RunPlan& plan, std::int64_t episodes, const RunOptions& options)
    : plan_(plan), options_(options) {
  world_options_ =
      plan_worlds(plan.physics.weighted_bodies(), episodes, options, plan.physics.side_by_side);
  worlds_.resize(world_options_.size());
  parallel_for(worlds_.size(), [&](std::size_t index) {
    worlds_[index] = plan.physics.make_world(world_options_[index]);
  });
  for (const WorldOptions& world : world_options_) envs_ += world.envs;
}

RunSeconds Runner::run(const NextJob& next_job, Sink& sink, RunControl& control, Decider* decider) {
  const RunClock::time_point started = RunClock::now();
  const std::size_t segment_bytes =
      std::clamp(waiting_frame_bytes / static_cast<std::size_t>(envs_), smallest_segment_bytes,
                 largest_segment_bytes);
  BackgroundSink background(sink);
  std::mutex mutex;
  const NextJob next_job_in_turn = [&] {
    const std::lock_guard lock(mutex);
    return next_job();
  };
  const Decide decide_in_turn = [&](std::span<DecisionRequest* const> requests) {
    const std::lock_guard lock(mutex);
    if (decider != nullptr) decider->decide(requests, control.stop);
  };

  RunSeconds seconds;
  parallel_for(worlds_.size(), [&](std::size_t index) {
    EnvContext context{plan_, *worlds_[index], background, segment_bytes,
                       ChannelData(plan_.physics.layout.channels.size())};
    try {
      EnvGroup(context, world_options_[index].envs, next_job_in_turn, decide_in_turn, control)
          .run(options_.save_interval);
    } catch (...) {
      control.stop = true;
      throw;
    }
    const std::lock_guard lock(mutex);
    seconds.copy += seconds_in(context.copy_time) / static_cast<double>(worlds_.size());
  });
  const RunClock::time_point stepped = RunClock::now();
  background.flush();
  seconds.step = seconds_in(stepped - started) - seconds.copy;
  seconds.drain = seconds_since(stepped);
  return seconds;
}

}  // namespace kiln

#include "cli/remaining_episodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "cli/progress.h"
#include "cli/stop_signals.h"

namespace kiln {

RunSeconds run_remaining_episodes(const PreparedRun& run, Runner& runner, LiveDecider& decider,
                                  RunOutput& output, Report& report) {
  // The journal belongs to the writing thread from here on, so what is left is listed first.
  Journal& journal = output.journal();
  const std::int64_t end = run.header.first_episode + run.header.episode_count;
  std::vector<std::int64_t> finished;
  std::map<std::int64_t, std::optional<Checkpoint>> begun;
  for (const std::int64_t episode : journal.episodes()) {
    if (journal.is_finished(episode)) {
      finished.push_back(episode);
    } else if (std::optional<Checkpoint> checkpoint = journal.latest_checkpoint(episode)) {
      if (decider.can_join_midway()) begun[episode] = std::move(checkpoint);
    }
  }
  const std::int64_t done = output.copied_count() + std::ssize(finished);
  report.set("resumed.episodes", done);
  report.set("resumed.checkpoints", begun.size());
  if (done > 0 || !begun.empty()) {
    print_summary(fmt::format("resuming with {} finished, and {} from a checkpoint",
                              counted(done, "episode"), begun.size()));
  }

  std::int64_t next = run.header.first_episode + output.copied_count();
  const auto next_job = [&]() -> std::optional<Job> {
    while (next < end && std::ranges::binary_search(finished, next)) ++next;
    if (next == end) return std::nullopt;
    auto saved = begun.extract(next);
    return Job{next++, saved ? std::move(saved.mapped()) : std::nullopt};
  };
  RunControl control;
  std::optional<StopOnSignals> signals;
  if (output.can_resume()) signals.emplace(control.stop);
  const Progress progress(control, run.header.episode_count - done, run.scene.steps);
  return runner.run(next_job, journal, control, &decider);
}

}  // namespace kiln

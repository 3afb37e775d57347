#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "cli/command.h"
#include "cli/control_options.h"
#include "cli/dry_run.h"
#include "cli/outcome_report.h"
#include "cli/outputs.h"
#include "cli/plugin_option.h"
#include "cli/progress.h"
#include "cli/run_setup.h"
#include "cli/shard_option.h"
#include "cli/stop_signals.h"
#include "core/threads.h"
#include "io/mesh_file.h"
#include "io/run_output.h"
#include "io/scene_file.h"

namespace kiln {
namespace {

/// The most work that a kill can cost an episode.
constexpr std::chrono::seconds progress_save_interval{10};

class SimulateCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Run a scene's episodes, and record them";
    options.example =
        "kiln init shatter | kiln simulate --asset subject=cow.h5 -o run.h5\n"
        "kiln simulate scene.yaml --set episodes=100 --shard 0/4 --resume -o 'run-{shard}.h5'";
    options.input("SCENE", scene_path_, "A scene in YAML; - or none reads standard input");
    options.output(output_path_, "The recording; {shard} stands for the shard's index");
    options.repeated("--asset", "NAME=FILE", overrides_.assets,
                     "Replace one of the scene's assets; - reads standard input");
    options.repeated("--set", "KEY.PATH=VALUE", overrides_.sets, "Change one of the scene's keys");
    plugins_.declare(options);
    options.value("--seed", "S", overrides_.seed, "Replace the scene's seed");
    options.custom(
        "--shard", "I/N|auto",
        "Run the I-th of N ranges of episodes, counting from 0; auto asks Slurm or mpirun",
        [this](const Argument& given) {
          shard_ = read_shard(given);
          shard_is_automatic_ = given.text == "auto";
        });
    options.flag("--resume", resume_, "Go on from what an earlier run left in FILE.part");
    options.dry_flag(
        "--dry-run", dry_run_,
        "Check the scene, and estimate time and disk from a short trial; write nothing");
    options.value("--max-invalid", "N", max_invalid_,
                  "Exit 3 if more episodes than this go invalid (default: 0)", Limits::at_least(0));
    declare_controller_options(options, controller_);
    declare_run_options(options, run_options_, backend_);
  }

  ExitCode run(Report& report) override {
    const RunClock::time_point started = RunClock::now();
    resolve_output_path(report);
    overrides_.plugins = plugins_.load();
    PreparedRun run(load_scene(scene_path_, overrides_));
    for (const std::string& warning : run.scene.warnings) report.warn(warning);
    for (const auto& [where, cause, remedy] : run.model.warnings) report.warn(where, cause, remedy);
    run.header.first_episode = shard_.first(run.scene.episodes);
    run.header.episode_count = shard_.size(run.scene.episodes);
    settle_backend(run, backend_, run.header.episode_count, run_options_, report);
    if (dry_run_) {
      Runner runner(run.plan, run.header.episode_count, run_options_);
      const auto decider = start_decider(run, controller_, output_path_, report);
      report_dry_run(run, runner, decider.get(), output_path_, seconds_since(started), report);
      return ExitCode::done;
    }
    for (const char* part : {"setup", "step", "copy", "write"})
      report.set(fmt::format("seconds.{}", part), 0.0);

    if (const auto finished = resume_ ? find_finished_run(output_path_, run.header) : nullptr) {
      print_summary(fmt::format("{} is complete already", output_path_));
      report.set("seconds.setup", seconds_since(started));
      conclude(run.scene, *finished, finished->name(), run_hash_of(*finished), report);
      return ExitCode::done;
    }
    return simulate(run, started, report);
  }

  void resolve_output_path(Report& report) {
    const std::string path = with_shard_index(output_path_, shard_);
    if (shard_is_automatic_ && shard_.count > 1 && is_standard_output(path)) {
      throw InputError({}, "every shard would write to standard output", "add -o 'run-{shard}.h5'");
    }
    if (shard_is_automatic_ && shard_.count > 1 && path == output_path_) {
      report.warn("-o has no {shard} in it; shards that share a name replace each other");
    }
    refuse_mesh_extension(path);
    output_path_ = path;
    const std::string clash = "the recording would replace an input";
    refuse_to_replace(scene_path_, path, clash);
    for (const std::string& asset : overrides_.assets)
      refuse_to_replace(asset.substr(asset.find('=') + 1), path, clash);
    run_options_.threads = thread_count();
    if (dry_run_ && is_standard_output(path)) return;
    const Output trial(path);  // Loading a scene may take long, so a bad path fails before that.
    if (!trial.is_stream()) run_options_.save_interval = progress_save_interval;
  }

  ExitCode simulate(const PreparedRun& run, RunClock::time_point started, Report& report) const {
    Runner runner(run.plan, run.header.episode_count, run_options_);
    // Starting afresh wipes the journal, so what may fail comes first. A resumed run may be done.
    std::unique_ptr<LiveDecider> decider;
    if (!resume_) decider = start_decider(run, controller_, output_path_, report);
    RunOutput output(output_path_, run.header, resume_);
    if (resume_ && output.journal().finished_count() < run.header.episode_count) {
      decider = start_decider(run, controller_, output_path_, report);
    }
    for (const std::string& warning : output.warnings()) report.warn(warning);
    report.set("envs", runner.envs());
    report.set("threads", run_options_.threads);
    report.set("seconds.setup", seconds_since(started));
    try {
      const RunSeconds seconds = run_episodes(run, runner, decider.get(), output, report);
      report.set("seconds.step", seconds.step);
      report.set("seconds.copy", seconds.copy);
      if (StopOnSignals::caught() != 0) return report_stop(output.journal(), report);

      const RunClock::time_point writing = RunClock::now();
      const std::uint64_t hash = output.commit(true);
      report.set("seconds.write", seconds.drain + seconds_since(writing));
      if (const auto trouble = decider ? decider->finish() : std::nullopt) report.warn(*trouble);
      return conclude(run.scene, output.journal(), output.name(), hash, report);
    } catch (const MachineError& error) {
      if (!output.can_resume()) throw;
      throw MachineError(
          error.where, error.cause,
          error.remedy + (error.remedy.empty() ? "" : "; then ") + "go on with --resume");
    } catch (const InputError& error) {
      if (!run.model.controls.has_decisions() || !output.can_resume()) throw;
      // A scheduler's signal ends the controller too.
      if (StopOnSignals::caught() != 0) return report_stop(output.journal(), report);
      const std::int64_t finished = output.journal().finished_count();
      if (finished == 0) throw;
      throw InputError(error.where, error.cause,
                       fmt::format("{}\n  {} keeps {}; go on with --resume", error.remedy,
                                   output.journal().name(), counted(finished, "finished episode")));
    }
  }

  static RunSeconds run_episodes(const PreparedRun& run, Runner& runner, LiveDecider* decider,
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
        if (decider == nullptr || decider->can_join_midway())
          begun[episode] = std::move(checkpoint);
      }
    }
    report.set("resumed.episodes", finished.size());
    report.set("resumed.checkpoints", begun.size());
    if (!finished.empty() || !begun.empty()) {
      print_summary(fmt::format("resuming with {} finished, and {} from a checkpoint",
                                counted(finished.size(), "episode"), begun.size()));
    }

    std::int64_t next = run.header.first_episode;
    const auto next_job = [&]() -> std::optional<Job> {
      while (next < end && std::ranges::binary_search(finished, next)) ++next;
      if (next == end) return std::nullopt;
      auto saved = begun.extract(next);
      return Job{next++, saved ? std::move(saved.mapped()) : std::nullopt};
    };
    RunControl control;
    std::optional<StopOnSignals> signals;
    if (output.can_resume()) signals.emplace(control.stop);
    const Progress progress(control, run.header.episode_count - std::ssize(finished),
                            run.scene.steps);
    return runner.run(next_job, journal, control, decider);
  }

  static ExitCode report_stop(Journal& journal, Report& report) {
    const Outcomes outcomes = count_outcomes(journal);
    report_outcomes(outcomes, report);
    report.set("complete", false);
    print_summary(fmt::format("stopped: {} holds {}; go on with --resume", journal.name(),
                              outcomes_text(outcomes)));
    return static_cast<ExitCode>(128 + StopOnSignals::caught());
  }

  ExitCode conclude(const Scene& scene, Recording& recording, const std::string& name,
                    std::uint64_t hash, Report& report) const {
    const Outcomes outcomes = count_outcomes(recording);
    report_outcomes(outcomes, report);
    report.set("complete", true);
    report.set("hash", hash_digits(hash));
    print_summary(fmt::format("{}: {}, hash {}", name, outcomes_text(outcomes), hash_digits(hash)));
    print_invalid_episodes(outcomes);
    const bool as_expected = report_expectations(scene, outcomes, report);
    if (outcomes.count(EpisodeStatus::invalid) > max_invalid_) {
      print_summary(fmt::format("more episodes are invalid than the {} that --max-invalid allows",
                                max_invalid_));
      return ExitCode::invalid_episodes;
    }
    return as_expected ? ExitCode::done : ExitCode::check_failed;
  }

  std::string scene_path_;
  std::string output_path_;
  SceneOverrides overrides_;
  PluginOption plugins_;
  Shard shard_;
  bool shard_is_automatic_ = false;
  bool resume_ = false;
  bool dry_run_ = false;
  std::int64_t max_invalid_ = 0;
  ControllerOptions controller_;
  RunOptions run_options_;
  std::optional<Backend> backend_;
};

const CommandEntry simulate_entry("simulate", make_command<SimulateCommand>);

}  // namespace
}  // namespace kiln

#include <fmt/core.h>

#include <optional>

#include "cli/command.h"
#include "cli/control_options.h"
#include "cli/dry_run.h"
#include "cli/outcome_report.h"
#include "cli/outputs.h"
#include "cli/plugin_option.h"
#include "cli/remaining_episodes.h"
#include "cli/run_setup.h"
#include "cli/run_warnings.h"
#include "cli/shard_option.h"
#include "cli/stop_signals.h"
#include "controller/controller_identity.h"
#include "core/threads.h"
#include "io/mesh/mesh_file.h"
#include "io/recording/earlier_run.h"
#include "io/recording/run_output.h"
#include "io/scene/scene_file.h"
#include "simulate/compute/gpu_error.h"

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
    options.output(output_path_,
                   "The recording; here and in --report, {shard} stands for the shard's index");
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
          is_sharded_ = true;
          shard_is_automatic_ = given.text == "auto";
        });
    options.value("--episode", "E", episode_, "Run this episode alone", Limits::at_least(0));
    options.flag("--resume", resume_,
                 "Go on from what an earlier run left in FILE.part, or add episodes to FILE");
    options.dry_flag(
        "--dry-run", dry_run_,
        "Check the scene, and estimate time and disk from a short trial; write nothing");
    options.value("--max-invalid", "N", max_invalid_,
                  "Exit 3 if more episodes than this go invalid (default: 0)", Limits::at_least(0));
    options.flag("--strict", strict_,
                 "Exit 1 on any warning; one about the scene stops the run before it starts");
    declare_controller_options(options, controller_);
    declare_run_options(options, run_options_, backend_);
  }

  std::string report_path(const std::string& given) const override {
    return with_shard_index(given, shard_);
  }

  ExitCode run(Report& report) override {
    const RunClock::time_point started = RunClock::now();
    resolve_output_path(report);
    // While the output is claimed, reading it as an input is refused.
    std::optional<OutputClaim> claim;
    if (!is_standard_output(output_path_)) claim.emplace(output_path_);
    overrides_.plugins = plugins_.load();
    PreparedRun run(load_scene(scene_path_, overrides_));
    for (const std::string& warning : run.scene.warnings) report.warn(warning);
    for (const auto& [where, cause, remedy] : run.model.warnings) report.warn(where, cause, remedy);
    choose_episodes(run);
    std::vector<std::string> table_warnings;
    LiveDecider decider(run.scene, run.plan, run.header, table_warnings);
    for (const std::string& warning : table_warnings) report.warn(warning);
    run.header.action_files = decider.file_identities();
    run.header.warnings = warnings_to_record(run, table_warnings);
    if (!controller_.command.empty()) {
      identified_ = identify_controller(controller_.command, is_product_of_run);
      run.header.controller = identified_->identity;
    }
    claim.reset();
    guard_output(output_path_, OutputKind::recording);
    warn_of_contact_size(run, report);
    settle_backend(run, backend_, run.header.episode_count, run_options_, report);
    if (dry_run_) {
      start_controller(run, controller_, decider);
      Runner runner(run.plan, run.header.episode_count, run_options_);
      report_dry_run(run, runner, &decider, output_path_, seconds_since(started), report);
      return passes_strict(report) ? ExitCode::done : ExitCode::check_failed;
    }
    if (!passes_strict(report)) {
      report.set("complete", false);
      print_summary("nothing was run or written");
      return ExitCode::check_failed;
    }
    for (const char* part : {"setup", "step", "copy", "write"})
      report.set(fmt::format("seconds.{}", part), 0.0);

    const EarlierOutput earlier =
        resume_ ? find_earlier_output(output_path_, run.header, force) : EarlierOutput{};
    for (const std::string& warning : earlier.warnings) report.warn(warning);
    if (!earlier.is_whole) return simulate(run, decider, earlier, started, report);
    report.set("seconds.setup", seconds_since(started));
    return repeat_result(run, *earlier.recording, report);
  }

  /// A scheduler goes by the exit code, so it is that of the run which made the recording.
  ExitCode repeat_result(const PreparedRun& run, Recording& recording, Report& report) const {
    print_summary(fmt::format("{} is complete already", output_path_));
    tell_what_was_compared(recording.header(), identified_, report);
    const Outcomes outcomes = count_outcomes(recording);
    warn_of_inaccuracy(run, outcomes, report);
    report_result(run.scene, outcomes, output_path_, run_hash_of(recording), report);
    return strict_code_of(outcomes, report);
  }

  void choose_episodes(PreparedRun& run) const {
    const std::int64_t episodes = run.scene.episodes;
    if (episode_ && *episode_ >= episodes) {
      throw InputError({run.scene.file},
                       fmt::format("there is no episode {}: the scene has {}, counting from 0",
                                   *episode_, episodes),
                       fmt::format("add --set episodes={}", *episode_ + 1));
    }
    run.header.first_episode = episode_.value_or(shard_.first(episodes));
    run.header.episode_count = episode_ ? 1 : shard_.size(episodes);
  }

  bool passes_strict(const Report& report) const {
    if (!strict_ || report.warning_count() == 0) return true;
    print_summary(
        fmt::format("kiln: error: --strict: {}", counted(report.warning_count(), "warning")));
    return false;
  }

  void resolve_output_path(Report& report) {
    if (episode_ && is_sharded_)
      throw InputError({}, "--episode and --shard both choose episodes", "leave one of them out");
    const std::string path = with_shard_index(output_path_, shard_);
    names_shard_ = is_sharded_ && path != output_path_;
    if (shard_is_automatic_ && shard_.count > 1 && is_standard_output(path)) {
      throw InputError({}, "every shard would write to standard output", "add -o 'run-{shard}.h5'");
    }
    if (shard_is_automatic_ && shard_.count > 1 && !names_shard_) {
      report.warn("-o has no {shard} in it; of the shards that share a name, only one can write");
    }
    refuse_mesh_extension(path);
    output_path_ = path;
    run_options_.threads = thread_count();
    if (dry_run_ && is_standard_output(path)) return;
    const Output trial(path);  // Loading a scene may take long, so a bad path fails before that.
    if (!trial.is_stream()) run_options_.save_interval = progress_save_interval;
  }

  /// With {shard} in its name, a file can only meet that of another division of the run. Trying
  /// episodes one at a time under one name is as ordinary.
  bool guards_shards() const {
    if (force || names_shard_ || (!episode_ && shard_.count == 1)) return false;
    const auto earlier = episode_ ? open_earlier_recording(output_path_) : nullptr;
    return !earlier || earlier->header().episode_count > 1;
  }

  ExitCode simulate(const PreparedRun& run, LiveDecider& decider, const EarlierOutput& earlier,
                    RunClock::time_point started, Report& report) const {
    StageTimes times{};
    RunOptions options = run_options_;
    options.times = &times;
    std::optional<Runner> runner;
    const auto start = [&](bool has_work) {
      // The controller is forked first, so that it keeps no copy of the worlds' memory.
      if (has_work) start_controller(run, controller_, decider);
      runner.emplace(run.plan, run.header.episode_count, options);
    };
    // Starting afresh moves the journal away, so what may fail comes first.
    if (!resume_) start(true);
    RunOutput output(output_path_, run.header,
                     {resume_, force, guards_shards(), earlier.recording.get()});
    if (resume_)
      start(output.copied_count() + output.journal().finished_count() < run.header.episode_count);
    for (const std::string& warning : output.warnings()) report.warn(warning);
    report.set("envs", runner->envs());
    report.set("threads", run_options_.threads);
    report.set("seconds.setup", seconds_since(started));
    try {
      RunSeconds seconds;
      try {
        seconds = run_remaining_episodes(run, *runner, decider, output, report);
      } catch (const GpuError& error) {
        // A controller or a table cannot be asked for the same decisions again.
        if (backend_ || run.model.controls.has_decisions()) throw;
        print_summary(error.cause + "; going on with the CPU");
        options.backend = Backend::cpu;
        options.envs = 0;
        runner.emplace(run.plan, run.header.episode_count, options);
        report.set("backend", backend_name(options.backend));
        report.set("envs", runner->envs());
        seconds = run_remaining_episodes(run, *runner, decider, output, report);
      }
      report.set("seconds.step", seconds.step);
      report.set("seconds.copy", seconds.copy);
      const auto worlds = static_cast<double>(runner->world_count());
      runner.reset();  // A world adds its times when it ends.
      for (std::size_t i = 0; i < times.size(); ++i) {
        report.set(fmt::format("seconds.stages.{}", stage_names[i]),
                   1e-9 * static_cast<double>(times[i].load()) / worlds);
      }
      if (StopOnSignals::caught() != 0) return report_stop(output.journal(), report);
      return finish(run, decider, output, earlier.is_worth_keeping, seconds.drain, report);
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

  ExitCode code_of(const Outcomes& outcomes) const {
    if (outcomes.count(EpisodeStatus::invalid) > max_invalid_) return ExitCode::invalid_episodes;
    return outcomes.failed.empty() ? ExitCode::done : ExitCode::check_failed;
  }

  ExitCode strict_code_of(const Outcomes& outcomes, const Report& report) const {
    const ExitCode code = code_of(outcomes);
    return code == ExitCode::done && !passes_strict(report) ? ExitCode::check_failed : code;
  }

  /// Whether a run that failed should keep what is at the output. Runs that fail one after another
  /// leave one backup, of what was there before them.
  bool holds_better_recording(const std::string& backup) const {
    const std::unique_ptr<Recording> earlier = open_earlier_recording(output_path_);
    if (!earlier) return false;
    try {
      return backup.ends_with(".bak") || code_of(count_outcomes(*earlier)) == ExitCode::done;
    } catch (const InputError&) {
      return false;
    }
  }

  ExitCode finish(const PreparedRun& run, LiveDecider& decider, RunOutput& output,
                  bool keeps_earlier, double drain_seconds, Report& report) const {
    if (const auto trouble = decider.finish()) report.warn(*trouble);
    const RunClock::time_point writing = RunClock::now();
    const Outcomes outcomes = output.outcomes();
    warn_of_inaccuracy(run, outcomes, report);
    const ExitCode code = strict_code_of(outcomes, report);
    const std::string backup = unused_backup_path(output_path_);
    // A recording that is extended is all in the new one.
    keeps_earlier = keeps_earlier || (code != ExitCode::done && output.copied_count() == 0 &&
                                      holds_better_recording(backup));
    const std::uint64_t hash = output.commit(true, keeps_earlier ? backup : "");
    report.set("seconds.write", drain_seconds + seconds_since(writing));
    report_result(run.scene, outcomes, output.name(), hash, report);
    if (keeps_earlier) {
      report.set("backup", backup);
      print_summary(fmt::format("the earlier {} is kept as {}", output.name(), backup));
    }
    return code;
  }

  static ExitCode report_stop(Journal& journal, Report& report) {
    const Outcomes outcomes = count_outcomes(journal);
    report_outcomes(outcomes, report);
    report.set("complete", false);
    print_summary(fmt::format("stopped: {} holds {}; go on with --resume", journal.name(),
                              outcomes_text(outcomes)));
    return static_cast<ExitCode>(128 + StopOnSignals::caught());
  }

  void report_result(const Scene& scene, const Outcomes& outcomes, const std::string& name,
                     std::uint64_t hash, Report& report) const {
    report_outcomes(outcomes, report);
    report.set("complete", true);
    report.set("hash", hash_digits(hash));
    print_summary(fmt::format("{}: {}, hash {}", name, outcomes_text(outcomes), hash_digits(hash)));
    print_invalid_episodes(outcomes);
    report_expectations(scene, outcomes, report);
    if (code_of(outcomes) != ExitCode::invalid_episodes) return;
    print_summary(fmt::format("more episodes are invalid than the {} that --max-invalid allows",
                              max_invalid_));
  }

  std::string scene_path_;
  std::string output_path_;
  SceneOverrides overrides_;
  PluginOption plugins_;
  Shard shard_;
  bool is_sharded_ = false;
  bool shard_is_automatic_ = false;
  std::optional<std::int64_t> episode_;
  bool names_shard_ = false;  ///< -o has {shard} in it.
  bool strict_ = false;
  bool resume_ = false;
  bool dry_run_ = false;
  std::int64_t max_invalid_ = 0;
  ControllerOptions controller_;
  std::optional<IdentifiedController> identified_;
  RunOptions run_options_;
  std::optional<Backend> backend_;
};

const CommandEntry simulate_entry("simulate", make_command<SimulateCommand>);

}  // namespace
}  // namespace kiln

#include "simulate/run/replay.h"

#include <fmt/core.h>

#include "cli/gate.h"
#include "cli/outputs.h"
#include "cli/plugin_option.h"
#include "cli/progress.h"
#include "cli/run_setup.h"
#include "cli/run_warnings.h"
#include "core/threads.h"
#include "core/version.h"
#include "io/recording/earlier_run.h"
#include "io/recording/recording.h"
#include "io/recording/run_output.h"

namespace kiln {
namespace {

/// What the stored scene no longer tells: the files that it was made from, and their warnings.
void carry_provenance(const RunHeader& stored, PreparedRun& run) {
  RunHeader& header = run.header;
  header.warnings = stored.format_version > 1 ? stored.warnings : warnings_to_record(run, {});
  header.action_files = stored.action_files;
  header.controller = stored.controller;
  for (std::size_t i = 0; i < std::min(header.assets.size(), stored.assets.size()); ++i)
    header.assets[i].source = stored.assets[i].source;
}

class ReplayCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Run recordings again from the file alone, and name the first difference";
    options.example =
        "kiln replay golden/*.h5 --junit replay.xml\n"
        "kiln replay dataset.h5 --episode 5 -o five.h5";
    options.inputs("RUN", paths_, "Recordings; - or none reads standard input");
    options.value("--episode", "E", episode_, "Replay this episode alone", Limits::at_least(0));
    options.value("--from", "STEP", from_, "Start at the last checkpoint at or before this step",
                  Limits::at_least(0));
    options.extra_output("-o,--output", output_path_,
                         "Also record it again, with every step, body and channel");
    options.repeated("--set", "record.KEY=VALUE", sets_, "Change what -o records");
    plugin_option_.declare(options);
    gate_.declare(options);
    declare_run_options(options, run_options_, backend_);
  }

  ExitCode run(Report& report) override {
    if (paths_.empty()) paths_ = {"-"};
    plugins_ = plugin_option_.load();
    check_output_options();
    std::vector<std::string> files = paths_;
    files.push_back(output_path_);
    gate_.open(*this, files);
    run_options_.threads = thread_count();
    report.set("backend", backend_name(backend_.value_or(Backend::cpu)));
    for (const std::string& path : paths_) {
      try {
        replay(*open_recording(path, {.tolerate_damage = true}), report);
      } catch (const InputError& error) {
        gate_.add_error(
            path, error.where.file.empty() ? InputError({path}, error.cause, error.remedy) : error);
      }
    }
    return gate_.finish("replay", report);
  }

  void check_output_options() const {
    for (const std::string& set : sets_) {
      if (set.starts_with("record.") && !output_path_.empty()) continue;
      throw InputError(
          {}, fmt::format("--set {} would not replay the run", set),
          "--set takes record.KEY=VALUE, with -o; change other keys with kiln simulate");
    }
    if (output_path_.empty()) return;
    if (paths_.size() > 1) throw InputError({}, "-o records one run", "replay one file at a time");
    refuse_to_replace(paths_[0], output_path_, "the output would replace the input");
    guard_output(output_path_, OutputKind::recording);
    const Output trial(output_path_);
  }

  void require_replayable(Recording& recording) const {
    if (!recording.complete() && !recording.episodes().empty()) {
      Frame first;
      recording.read_frame_stamp(episode_ ? recording.require_row(*episode_) : 0, 0, first);
      if (first.step > 0) {
        throw InputError({recording.name()}, fmt::format("it starts at step {}", first.step),
                         "replay the recording that it was made from");
      }
    }
    const bool whole = episode_ ? recording.end(recording.require_row(*episode_)).status !=
                                      EpisodeStatus::unfinished
                                : recording.complete();
    if (!whole) {
      throw InputError(
          {recording.name()}, "the run is unfinished",
          "finish it with kiln simulate --resume, or pick a finished episode with --episode");
    }
    const int revision = recording.header().physics_revision;
    if (from_ > 0 && revision != physics_revision) {
      throw InputError(
          {recording.name()},
          fmt::format("its checkpoints are of physics revision {}, and this kiln has {}", revision,
                      physics_revision),
          "leave out --from, or use kiln " + recording.header().kiln_version);
    }
  }

  /// Trying episodes one at a time under one name is ordinary, so a file of one may go.
  void guard_other_episodes(RunHeader header) const {
    const std::unique_ptr<Recording> earlier = open_earlier_recording(output_path_);
    if (!earlier || earlier->header().episode_count <= 1) return;
    if (episode_) {
      header.first_episode = *episode_;
      header.episode_count = 1;
    }
    if (header.episode_count < header.scene_episodes || episode_)
      refuse_other_shard(output_path_, earlier->header(), header);
    if (from_ == 0 || !earlier->complete() || !is_of_same_dataset(earlier->header(), header))
      return;
    throw InputError({output_path_},
                     "this would replace a complete recording of the same run with a part of it",
                     "give -o another name, or add --force");
  }

  void replay(Recording& recording, Report& report) {
    const RunClock::time_point started = RunClock::now();
    require_replayable(recording);
    if (!force) guard_other_episodes(recording.header());
    const std::vector<ReplayItem> items = choose_replay_items(recording, episode_, from_);
    if (!items.empty() && items[0].step != from_) {
      report.warn(fmt::format("{} has no checkpoint at step {}, so it starts at step {}",
                              recording.name(), from_, items[0].step));
    }
    Verdict verdict{recording.name(), compare(recording, items, report)};
    RunHeader now = recording.header();
    now.kiln_version = kiln_version();
    now.physics_revision = physics_revision;
    verdict.origins = compare_origins(recording.header(), now);
    verdict.add_damage_of(recording);
    verdict.seconds = seconds_since(started);
    gate_.add(verdict);
    if (!output_path_.empty()) record_again(recording, items, report);
  }

  Comparison compare(Recording& recording, const std::vector<ReplayItem>& items, Report& report) {
    const PreparedRun run(stored_scene(recording, {}, plugins_));
    for (const std::string& warning : run.scene.warnings) report.warn({recording.name()}, warning);
    settle_backend(run, backend_, std::ssize(items), run_options_, report);
    Runner runner(run.plan, std::ssize(items), run_options_);
    RunControl control;
    const Progress progress(control, std::ssize(items), run.scene.steps);
    return replay_and_compare(recording, items, run.header, gate_.tolerances(), runner, control);
  }

  void record_again(Recording& recording, const std::vector<ReplayItem>& items,
                    Report& report) const {
    std::vector<std::string> sets{"record.every=1", "record.contacts=true", "record.bodies=[]",
                                  "record.channels=[]"};
    sets.insert(sets.end(), sets_.begin(), sets_.end());
    PreparedRun run(stored_scene(recording, sets, plugins_));
    run.header.asset_hashes = recording.header().asset_hashes;
    run.header.asset_hashes.resize(run.header.assets.size());
    carry_provenance(recording.header(), run);
    run.header.first_episode = episode_.value_or(recording.header().first_episode);
    run.header.episode_count = episode_ ? 1 : recording.header().episode_count;

    Runner runner(run.plan, std::ssize(items), run_options_);
    RunOutput output(output_path_, run.header);
    for (const std::string& warning : output.warnings()) report.warn(warning);
    auto next = items.begin();
    const auto next_job = [&]() -> std::optional<Job> {
      if (next == items.end()) return std::nullopt;
      Job job = replay_job(recording, *next++);
      if (job.from) job.from->frames = 0;
      return job;
    };
    RunControl control;
    RecordedDecisions decisions(recording);
    runner.run(next_job, output.journal(), control, &decisions);
    const std::string hash = hash_digits(output.commit(from_ == 0));
    report.set("hash", hash);
    print_summary(
        fmt::format("{}: {}, hash {}", output.name(), counted(items.size(), "episode"), hash));
  }

  std::vector<std::string> paths_;
  std::optional<std::int64_t> episode_;
  std::int64_t from_ = 0;
  std::string output_path_;
  std::vector<std::string> sets_;
  PluginOption plugin_option_;
  std::vector<api::Plugin> plugins_;
  Gate gate_;
  RunOptions run_options_;
  std::optional<Backend> backend_;
};

const CommandEntry replay_entry("replay", make_command<ReplayCommand>);

}  // namespace
}  // namespace kiln

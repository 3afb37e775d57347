#include "io/recording/merge.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "simulate/run/run.h"

namespace kiln {
namespace {

class MergeCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Join the shards of a run into one recording";
    options.example =
        "kiln merge dice-*.h5 -o dice.h5\n"
        "kiln merge dice-0.h5 --partial -o so-far.h5";
    options.inputs("SHARD", paths_, "Recordings, in any order; - or none reads standard input");
    options.output(output_path_, "The recording");
    options.flag(
        "--partial", partial_,
        "Accept missing and unfinished shards, and .part files; the result is not complete");
  }

  ExitCode run(Report& report) override {
    if (paths_.empty()) paths_ = {"-"};
    for (const std::string& path : paths_)
      refuse_to_replace(path, output_path_, "the output would replace a shard");
    guard_output(output_path_, OutputKind::recording);
    Output output(output_path_);
    const MergeResult merged = merge_recordings(paths_, {partial_, force}, output);
    for (const std::string& warning : merged.warnings) report.warn(warning);
    report.set("shards", paths_.size());
    report.set("episodes", merged.episodes);
    report.set("complete", merged.complete);
    report.set("hash", hash_digits(merged.hash));
    print_summary(fmt::format("{}: {} from {}, {}hash {}", output.name(),
                              counted(merged.episodes, "episode"), counted(paths_.size(), "shard"),
                              merged.complete ? "" : "not complete, ", hash_digits(merged.hash)));
    if (!merged.backup.empty()) {
      report.set("backup", merged.backup);
      print_summary(fmt::format("the earlier {} had other episodes, and is kept as {}",
                                output.name(), merged.backup));
    }
    return ExitCode::done;
  }

  std::vector<std::string> paths_;
  std::string output_path_;
  bool partial_ = false;
};

const CommandEntry merge_entry("merge", make_command<MergeCommand>);

}  // namespace
}  // namespace kiln

#include <fmt/core.h>

#include "cli/gate.h"
#include "io/recording/recording.h"
#include "simulate/run/comparer.h"
#include "simulate/run/env_driver.h"

namespace kiln {
namespace {

class DiffCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Compare two recordings, and name the first difference";
    options.example =
        "kiln simulate scene.yaml | kiln diff - golden.h5\n"
        "kiln diff new.h5 old.h5 --tolerance 1e-4 --tolerance velocity=1e-2";
    options.input("A", path_a_, "A recording; - reads standard input").required = true;
    options.input("B", path_b_, "The recording to compare it with").required = true;
    options.value("--episode", "E", episode_, "Compare this episode alone", Limits::at_least(0));
    gate_.declare(options);
  }

  ExitCode run(Report& report) override {
    gate_.open(*this, {path_a_, path_b_});
    try {
      gate_.add(compare());
    } catch (const InputError& error) {
      gate_.add_error(fmt::format("{} against {}", path_a_, path_b_), error);
    }
    return gate_.finish("diff", report);
  }

  /// Whether the part of it that is compared ran to its end.
  bool is_whole(Recording& run) const {
    if (!episode_) return run.complete();
    return run.end(run.require_row(*episode_)).status != EpisodeStatus::unfinished;
  }

  Verdict compare() const {
    const auto a = open_recording(path_a_, {.tolerate_damage = true});
    const auto b = open_recording(path_b_, {.tolerate_damage = true});
    const RunClock::time_point started = RunClock::now();
    if (episode_) {
      a->require_row(*episode_);
      b->require_row(*episode_);
    }
    Verdict verdict{fmt::format("{} against {}", a->name(), b->name()),
                    compare_recordings(*a, *b, gate_.tolerances(), episode_),
                    compare_origins(a->header(), b->header())};
    if (verdict.comparison.equal() && (!is_whole(*a) || !is_whole(*b))) {
      const auto state = [&](Recording& run) { return is_whole(run) ? "complete" : "unfinished"; };
      verdict.comparison.first =
          text_difference({episode_.value_or(0)}, "complete", state(*a), state(*b));
    }
    for (Recording* run : {a.get(), b.get()}) {
      verdict.add_damage_of(*run);
      if (!is_whole(*run)) verdict.damage.push_back(run->name() + " is an unfinished run");
    }
    verdict.seconds = seconds_since(started);
    return verdict;
  }

  std::string path_a_;
  std::string path_b_;
  std::optional<std::int64_t> episode_;
  Gate gate_;
};

const CommandEntry diff_entry("diff", make_command<DiffCommand>);

}  // namespace
}  // namespace kiln

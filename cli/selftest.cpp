#include <fmt/core.h>

#include <atomic>

#include "cli/automatic_backend.h"
#include "cli/benchmarks.h"
#include "cli/command.h"
#include "cli/run_setup.h"
#include "core/threads.h"
#include "selftest/golden_run.h"

namespace kiln {
namespace {

class SelftestCommand final : public Command {
  void declare(Options& options) override {
    options.summary =
        "Run built-in scenes on every backend here, and compare them with known hashes";
    options.example = "kiln selftest --backend cpu --report selftest.json";
    options.choice("--backend", only_,
                   {{"cpu", Backend::cpu}, {"cuda", Backend::cuda}, {"check", Backend::check}},
                   "Test this one alone (default: all that this machine has)");
    declare_device_option(options, device_);
    options.flag("--bench", benches_,
                 "Then time the benchmarks on the GPU and on 1, 2, 4... threads, and compare their "
                 "hashes");
    options.repeated("--bench-only", "NAME", benchmarks_.names,
                     "Time this benchmark, and run no built-in scene");
    options.value("--bench-seconds", "S", benchmarks_.seconds,
                  "The time for all benchmarks together (default: 400)",
                  Limits{.low = 0, .high = 1e6});
  }

  ExitCode run(Report& report) override {
    require_benchmarks(benchmarks_.names);
    const std::vector<Backend> present = backends(report);
    const auto has = [&](Backend backend) { return std::ranges::count(present, backend) > 0; };
    if (benchmarks_.names.empty()) {
      for (const Backend backend : present) test_scenes(backend);
    }
    if (benches_ || !benchmarks_.names.empty()) {
      benchmarks_.on_cpu = has(Backend::cpu);
      if (has(Backend::cuda)) benchmarks_.gpu = device_;
      failures_ += run_benchmarks(benchmarks_, report);
    }
    report.set("passed", failures_ == 0);
    report.set("physics_revision", physics_revision);
    report.set("runs", runs_);
    print_summary(failures_ == 0 ? "Every run gave the known hash"
                                 : counted(failures_, "run") + " gave another hash");
    return failures_ == 0 ? ExitCode::done : ExitCode::check_failed;
  }

  std::vector<Backend> backends(Report& report) const {
    if (only_) return {*only_};
    const std::optional<std::string> reason = why_no_gpu(device_);
    if (!reason) return {Backend::cpu, Backend::check, Backend::cuda};
    report.warn("the cuda backend is not tested: " + *reason);
    return {Backend::cpu, Backend::check};
  }

  void test_scenes(Backend backend) {
    const std::uint64_t earlier_failures = failures_;
    std::vector<Json> entries(std::size(golden_scenes));
    const auto test_scene = [&](std::size_t i) { entries[i] = test(golden_scenes[i], backend); };
    // Each scene keeps only a few of a GPU's threads busy, so there they run side by side.
    if (backend == Backend::cuda) {
      parallel_for(entries.size(), test_scene);
      remember_gpu(device_, failures_ == earlier_failures);
    } else {
      for (std::size_t i = 0; i < entries.size(); ++i) test_scene(i);
    }
    for (const Json& entry : entries) runs_.push(entry);
  }

  Json test(const GoldenScene& golden, Backend backend) {
    const GoldenRun scene(golden);
    const WorldOptions options{
        .backend = backend, .envs = golden_envs, .threads = thread_count(), .device = device_};
    const GoldenOutcome outcome = scene.run(options);
    const bool passed = outcome.hash() == known_hash(golden);
    print_summary(fmt::format("{:<6} {:<12} {} {:>8.0f} steps/s  {}", backend_name(backend),
                              golden.name, hash_digits(outcome.hash()), outcome.steps_per_second,
                              passed ? "ok" : "should be " + hash_digits(known_hash(golden))));
    Json entry = Json::object();
    entry.set("backend", backend_name(backend))
        .set("scene", golden.name)
        .set("hash", hash_digits(outcome.hash()))
        .set("known_hash", hash_digits(known_hash(golden)))
        .set("steps_per_second", outcome.steps_per_second);
    if (!passed) {
      ++failures_;
      print_summary("  " + explain(scene, options, outcome, entry));
    }
    return entry;
  }

  /// The plainest way of running, one lane on one thread, is the reference.
  static std::string explain(const GoldenRun& scene, const WorldOptions& options,
                             const GoldenOutcome& outcome, Json& entry) {
    const WorldOptions plain{.envs = options.envs, .lanes = 1};
    if (scene.run(plain).hash() == outcome.hash()) {
      return "one lane of the CPU gives this hash too, so the build differs and not the backend";
    }
    const auto stage = first_different_stage(scene.trace(plain), scene.trace(options));
    if (!stage) return "no stage differs from the CPU's when each runs on its own";
    entry.set("first_difference.step", stage->step).set("first_difference.stage", stage->name);
    return fmt::format("it first differs from the CPU after the stage {} of step {}", stage->name,
                       stage->step);
  }

  std::optional<Backend> only_;
  int device_ = 0;
  bool benches_ = false;
  BenchmarkOptions benchmarks_;
  Json runs_ = Json::array();
  std::atomic<std::uint64_t> failures_ = 0;
};

const CommandEntry selftest_entry("selftest", make_command<SelftestCommand>);

}  // namespace
}  // namespace kiln

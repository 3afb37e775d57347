#include "cli/automatic_backend.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/hash.h"
#include "core/version.h"
#include "selftest/golden_run.h"
#include "selftest/known_hashes.h"
#include "simulate/compute/gpu_error.h"
#include "simulate/run/speed_trial.h"
#include "simulate/world/backend.h"

namespace kiln {
namespace {

/// Starting a GPU and trying it takes a second or two, which only a longer run can win back [s].
constexpr double least_seconds_for_a_gpu = 10;
/// About what the built-in scenes take on a GPU [s].
constexpr double gpu_test_seconds = 30;
/// A trial sees only the first steps, so the GPU must lead by this factor.
constexpr double least_gpu_lead = 1.5;

/// Empty if the user has no cache folder.
std::filesystem::path passed_mark_of(int device) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  std::filesystem::path folder = cache != nullptr ? cache : "";
  if (!folder.is_absolute() && home != nullptr) folder = std::filesystem::path(home) / ".cache";
  if (!folder.is_absolute()) return {};
  const std::uint64_t key =
      hash_bytes(known_hashes.data(), sizeof known_hashes,
                 hash_text(describe_gpu(device).identity + std::string(kiln_version())));
  return folder / "kiln" / ("gpu-" + hash_digits(key));
}

/// Whether the run is large enough that a GPU is worth a trial.
bool may_gain_from_a_gpu(const PreparedRun& run, std::int64_t episodes, int threads) {
  constexpr double least_bodies = 16384;
  constexpr double seconds_for_a_body_step = 3e-6;  // More than any benchmark takes.
  constexpr std::int64_t least_breaking_episodes = 2048;
  const Model& model = run.model.model;
  const double bodies =
      static_cast<double>(run.plan.physics.weighted_bodies()) * static_cast<double>(episodes);
  // One GPU thread takes a whole blow, which may come long after the trial's steps.
  return !model.features.host_only && bodies >= least_bodies &&
         (model.assemblies.empty() || episodes >= least_breaking_episodes) &&
         bodies * static_cast<double>(run.plan.steps) * seconds_for_a_body_step / threads >=
             least_seconds_for_a_gpu;
}

RunClock::duration span_of_seconds(double seconds) {
  return std::chrono::duration_cast<RunClock::duration>(std::chrono::duration<double>(seconds));
}

/// Lowers `gpu.envs` until they fit.
double predict_gpu_seconds(const PreparedRun& run, std::int64_t episodes, RunOptions& gpu,
                           double cpu_seconds) {
  constexpr int most_halvings = 6;
  const double patience = std::min(3 + 0.05 * cpu_seconds, 60.0);
  for (int halvings = 0;; ++halvings) {
    try {
      return predict_run_seconds(run.plan, episodes, gpu, span_of_seconds(0.2),
                                 span_of_seconds(patience));
    } catch (const GpuError& error) {
      int envs = 0;
      for (const WorldOptions& world : plan_worlds(run.plan.physics.weighted_bodies(), episodes,
                                                   gpu, run.plan.physics.side_by_side))
        envs += world.envs;
      if (!error.lacks_memory || envs == 1 || halvings == most_halvings) throw;
      gpu.envs = envs / 2;
    }
  }
}

}  // namespace

void choose_backend(const PreparedRun& run, std::int64_t episodes, RunOptions& options,
                    Report& report) {
  options.backend = Backend::cpu;
  if (!may_gain_from_a_gpu(run, episodes, options.threads) || why_no_gpu(options.device)) return;
  RunOptions trial = options;
  trial.save_interval = {};
  const double cpu_seconds =
      predict_run_seconds(run.plan, episodes, trial, span_of_seconds(0.1), std::chrono::hours(1));
  report.set("trial.cpu_seconds", cpu_seconds);
  std::error_code unknown;
  const bool has_passed = std::filesystem::exists(passed_mark_of(options.device), unknown);
  const double test_seconds = has_passed ? 0 : gpu_test_seconds;
  if (cpu_seconds < least_seconds_for_a_gpu + test_seconds) return;

  std::optional<std::string> reason;
  try {
    trial.backend = Backend::cuda;
    const double gpu_seconds = predict_gpu_seconds(run, episodes, trial, cpu_seconds);
    if (is_finite(gpu_seconds)) report.set("trial.gpu_seconds", gpu_seconds);
    if (least_gpu_lead * gpu_seconds + test_seconds > cpu_seconds) return;
  } catch (const GpuError& error) {
    if (error.lacks_memory) return;
    reason = error.cause;
  }
  if (!reason && !has_passed) {
    reason = why_not_to_trust({.backend = Backend::cuda, .device = options.device});
    remember_gpu(options.device, !reason);
  }
  if (reason) {
    report.warn({}, "the GPU is left unused: " + *reason, "run 'kiln selftest' to learn more");
    return;
  }
  options.backend = Backend::cuda;
  options.envs = trial.envs;
}

// Without the mark, the test only runs again, so a cache that cannot be written is no error.
void remember_gpu(int device, bool has_passed) {
  const std::filesystem::path mark = passed_mark_of(device);
  if (mark.empty()) return;
  std::error_code ignored;
  if (has_passed) {
    std::filesystem::create_directories(mark.parent_path(), ignored);
    std::ofstream(mark) << describe_gpu(device).name << '\n';
  } else {
    std::filesystem::remove(mark, ignored);
  }
}

}  // namespace kiln

#include "cli/dry_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <filesystem>

#include "cli/progress.h"
#include "io/asset/asset_group.h"
#include "io/recording/recording_writer.h"
#include "simulate/run/estimate.h"

namespace kiln {
namespace {

constexpr std::chrono::seconds longest_trial{2};

std::string byte_count_text(double bytes) {
  constexpr std::array units{"kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (bytes /= 1000; bytes >= 999.5 && unit + 1 < units.size(); bytes /= 1000) ++unit;
  return fmt::format("{:.3g} {}", bytes, units.at(unit));
}

/// A recording with no episodes, and those of the assets that so many samples are likely to pick.
double bytes_beside_episodes(const RunHeader& header, double asset_samples) {
  const auto image_bytes = [](const std::function<void(const Hdf5Group&)>& fill) {
    return static_cast<double>(Hdf5File::make_image(fill).size());
  };
  double assets = 0;
  for (const SceneAsset& entry : header.assets) {
    if (!entry.asset) continue;
    assets += image_bytes([&](const Hdf5Group& root) { write_asset_group(root, *entry.asset); });
  }
  const double share =
      std::min(1.0, asset_samples / std::max(1.0, static_cast<double>(header.assets.size())));
  return (share * assets) +
         image_bytes([&](const Hdf5Group& root) { RecordingWriter(root, header).finish(false); });
}

void warn_of_full_disk(const std::string& output_path, double needed, Report& report) {
  if (is_standard_output(output_path)) return;
  std::error_code error;
  const auto space =
      std::filesystem::space(std::filesystem::absolute(output_path).parent_path(), error);
  if (error || needed <= static_cast<double>(space.available)) return;
  report.warn(
      {output_path},
      fmt::format("its disk has {} free", byte_count_text(static_cast<double>(space.available))),
      "raise record.every, choose record.channels, or write to another disk");
}

}  // namespace

void report_dry_run(const PreparedRun& run, Runner& runner, Decider* decider,
                    const std::string& output_path, double setup_seconds, Report& report) {
  const RunEstimate estimate = estimate_run(run.plan, run.header, runner, longest_trial, decider);
  const double seconds = setup_seconds + estimate.seconds;
  const double bytes = estimate.bytes + bytes_beside_episodes(run.header, estimate.asset_samples);
  const double peak_bytes = 2 * bytes;  // The journal stays until the recording is whole.
  const auto whole = [](double value) { return std::llround(std::min(value, 9e18)); };
  report.set("dry_run", true);
  report.set("episodes", run.header.episode_count);
  report.set("estimate.steps", whole(estimate.steps));
  report.set("estimate.seconds", seconds);
  report.set("estimate.bytes", whole(bytes));
  report.set("estimate.peak_bytes", whole(peak_bytes));
  report.set("estimate.tried_steps", estimate.tried_steps);
  print_summary(fmt::format(
      "dry run: {} would take about {} and {}{}, with {} on the disk at the peak\n"
      "  judged by {} of {}; nothing was written",
      counted(run.header.episode_count, "episode"),
      seconds < 60 ? fmt::format("{:.2g} s", seconds) : clock_text(seconds), byte_count_text(bytes),
      run.header.compression ? " before compression" : "", byte_count_text(peak_bytes),
      counted(estimate.tried_steps, "step"), counted(estimate.tried_episodes, "episode")));
  if (estimate.invalid_episodes > 0) {
    report.warn({},
                fmt::format("{} of the {} tried went invalid", estimate.invalid_episodes,
                            counted(estimate.tried_episodes, "episode")),
                "run a few to see why, or allow them with --max-invalid");
  }
  warn_of_full_disk(output_path, peak_bytes, report);
}

}  // namespace kiln

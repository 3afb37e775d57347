#include "io/render/run_film.h"

#include <fmt/core.h>

#include <memory>

#include "io/render/framing.h"

namespace kiln {
namespace {

Shot shot_of_frame(Recording& recording, std::int64_t row, std::int64_t index) {
  const std::int64_t step = step_of_frame(recording, row, index);
  const double time = static_cast<double>(step) * recording.header().dt;
  return {index, step, time, fmt::format("{:.4g} s   step {}", time, step)};
}

std::vector<std::int64_t> spaced_frames(Recording& recording, std::int64_t row,
                                        const RunFilmOptions& options) {
  constexpr double rounding_allowance = 0.999;
  const std::vector<std::int64_t> kept = kept_frames(recording, row, options.range);
  std::vector<std::int64_t> spaced;
  double due = 0;
  for (const std::int64_t index : kept) {
    const double time = shot_of_frame(recording, row, index).time;
    if (time < due && index != kept.back()) continue;
    spaced.push_back(index);
    due = time + options.least_interval * rounding_allowance;
  }
  return spaced;
}

std::vector<LegendEntry> episode_legend(const RecordedEpisode& episode) {
  std::vector<LegendEntry> legend;
  for (std::size_t body = 0; body < episode.bodies.size(); ++body) {
    const BodyLook& look = episode.bodies[body];
    legend.push_back(
        {look.number + 1, look.name, look.is_wheel ? "wheels" : "bodies", episode.column_of(body)});
  }
  for (const DeformableLook& look : episode.deformables)
    legend.push_back({look.number + 1, look.name, look.group});
  return legend;
}

}  // namespace

Film run_film(Recording& recording, std::int64_t row, const RunFilmOptions& options,
              const PictureOptions& picture) {
  std::vector<std::int64_t> frames = spaced_frames(recording, row, options);
  const auto stager =
      std::make_shared<RunStager>(recording, row, options.coloring, options.overlays);
  const Framing framing(stager->episode());
  if (options.count) {
    frames = spread_frames(frames, *options.count,
                           options.skips_rest ? framing.end_of_motion(frames) : frames.size() - 1);
  }
  Film film{.camera = frame_points(framing.points_to_see(frames), picture),
            .episode = recording.episodes()[row],
            .legend = episode_legend(stager->episode()),
            .scales = stager->fit_scales(frames)};
  for (const std::int64_t index : frames)
    film.shots.push_back(shot_of_frame(recording, row, index));
  film.stage_of = [stager, radius = film.camera.focus_radius](const Shot& shot) {
    return stager->stage(shot.frame, radius);
  };
  return film;
}

}  // namespace kiln

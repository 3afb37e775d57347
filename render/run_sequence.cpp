#include "render/run_sequence.h"

#include <fmt/core.h>

#include <memory>

#include "render/framing.h"

namespace kiln {
namespace {

SequenceFrame sequence_frame(Recording& recording, std::int64_t row, std::int64_t index) {
  const std::int64_t step = step_of_frame(recording, row, index);
  const double time = static_cast<double>(step) * recording.header().dt;
  return {index, step, time, fmt::format("{:.4g} s   step {}", time, step)};
}

std::vector<std::int64_t> spaced_frames(Recording& recording, std::int64_t row,
                                        const RunSequenceOptions& options) {
  constexpr double rounding_allowance = 0.999;
  const std::vector<std::int64_t> kept = kept_frames(recording, row, options.range);
  std::vector<std::int64_t> spaced;
  double due = 0;
  for (const std::int64_t index : kept) {
    const double time = sequence_frame(recording, row, index).time;
    if (time < due && index != kept.back()) continue;
    spaced.push_back(index);
    due = time + options.least_interval * rounding_allowance;
  }
  return spaced;
}

std::vector<LegendEntry> episode_legend(const RecordedEpisode& episode) {
  std::vector<LegendEntry> legend;
  legend.reserve(episode.bodies.size() + episode.deformables.size());
  for (const RecordedBody& body : episode.bodies)
    legend.push_back({body.id, body.name, std::string(body.channels->group), body.column});
  for (const RecordedDeformable& deformable : episode.deformables)
    legend.push_back({deformable.id, deformable.name, deformable.group});
  return legend;
}

}  // namespace

Sequence run_sequence(Recording& recording, std::int64_t row, const RunSequenceOptions& options,
                      const PictureOptions& picture) {
  std::vector<std::int64_t> frames = spaced_frames(recording, row, options);
  const auto builder =
      std::make_shared<SceneBuilder>(recording, row, options.coloring, options.overlays);
  const Framing framing(builder->episode());
  if (options.count) {
    frames = spread_frames(frames, *options.count,
                           options.skips_rest ? framing.end_of_motion(frames) : frames.size() - 1);
  }
  Sequence sequence{.camera = frame_points(framing.points_to_see(frames), picture),
                    .episode = recording.episodes()[row],
                    .legend = episode_legend(builder->episode()),
                    .scales = builder->fit_scales(frames)};
  for (const std::int64_t index : frames)
    sequence.frames.push_back(sequence_frame(recording, row, index));
  sequence.scene_of = [builder, radius = sequence.camera.focus_radius](const SequenceFrame& frame) {
    return builder->build(frame.index, radius);
  };
  return sequence;
}

}  // namespace kiln

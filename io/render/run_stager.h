#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/render/chunk_gauge.h"
#include "io/render/overlay.h"

namespace kiln {

enum class Coloring : std::uint8_t { body, stress, damage };

/// Sets the frames of one episode on a stage, coloured and with overlays.
class RunStager {
 public:
  /// Throws InputError if the recording lacks what is to be shown.
  RunStager(Recording& recording, std::int64_t row, Coloring coloring, const Overlays& overlays);
  RunStager(const RunStager&) = delete;
  RunStager& operator=(const RunStager&) = delete;

  RecordedEpisode& episode() { return episode_; }

  /// Fits the colours of soft bodies to these frames. Returns what the heat colours stand for.
  std::vector<std::string> fit_scales(std::span<const std::int64_t> frames);

  /// `region_radius` is that of what the camera looks at [m].
  Stage stage(std::int64_t frame_index, double region_radius) const;

 private:
  bool shows_stress() const { return coloring_ == Coloring::stress || overlays_.stress; }
  bool is_grey() const { return coloring_ != Coloring::body || overlays_.stress; }
  void check_request() const;
  void add_body(const PosedFrame& frame, std::size_t body, Stage& stage) const;
  void add_bonds(const PosedFrame& frame, Stage& stage) const;
  void add_contacts(const Frame& frame, double longest, Stage& stage) const;

  Coloring coloring_;
  Overlays overlays_;
  RecordedEpisode episode_;
  ChunkGauge gauge_{episode_};
  std::vector<HullEdges> hulls_;  ///< Of each body.
  double most_soft_stress_ = 0;   ///< [Pa]
};

}  // namespace kiln

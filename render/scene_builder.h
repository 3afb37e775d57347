#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/playback/chunk_channels.h"
#include "render/overlay.h"

namespace kiln {

enum class Coloring : std::uint8_t { body, stress, damage };

/// Builds the render scene of each frame of an episode, with its colours and overlays.
class SceneBuilder {
 public:
  /// Throws InputError if the recording lacks what is to be shown.
  SceneBuilder(Recording& recording, std::int64_t row, Coloring coloring, const Overlays& overlays);
  SceneBuilder(const SceneBuilder&) = delete;
  SceneBuilder& operator=(const SceneBuilder&) = delete;

  RecordedEpisode& episode() { return episode_; }

  /// Fits the colours of soft bodies to these frames. Returns what the heat colours stand for.
  std::vector<std::string> fit_scales(std::span<const std::int64_t> frames);

  /// `region_radius` is the radius of the region that the camera frames [m].
  RenderScene build(std::int64_t frame_index, double region_radius) const;

 private:
  bool shows_stress() const { return coloring_ == Coloring::stress || overlays_.stress; }
  bool is_grey() const { return coloring_ != Coloring::body || overlays_.stress; }
  void check_request() const;
  void add_body(const PosedFrame& frame, std::size_t body, RenderScene& scene) const;
  void add_bonds(const PosedFrame& frame, RenderScene& scene) const;
  void add_contacts(const Frame& frame, double longest, RenderScene& scene) const;

  Coloring coloring_;
  Overlays overlays_;
  RecordedEpisode episode_;
  ChunkChannels chunks_{episode_};
  std::vector<HullEdges> hulls_;  ///< One for each body.
  double most_soft_stress_ = 0;   ///< [Pa]
};

}  // namespace kiln

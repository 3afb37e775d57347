// What `render` draws, apart from how it is stored: frames that are seen through one camera.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/playback/render_scene.h"
#include "render/camera.h"

namespace kiln {

struct SequenceFrame {
  std::int64_t index = 0;  ///< Among the episode's stored frames.
  std::int64_t step = 0;
  double time = 0;  ///< [s]
  std::string label;
};

/// What one number of a segmentation image stands for.
struct LegendEntry {
  std::int32_t id = 0;
  std::string name;
  std::string group;         ///< In the recording, such as "bodies" or "cloths".
  std::int32_t column = -1;  ///< In that group's list of names, if it is there.
};

struct Sequence {
  /// A frame's picture with its label, and with the colour scales if `with_scales`.
  Image labelled_picture(const SequenceFrame& frame, bool with_scales) const;

  Camera camera;
  std::optional<std::int64_t> episode;  ///< An asset has none.
  std::vector<SequenceFrame> frames;    ///< At least one.
  std::vector<LegendEntry> legend;
  std::vector<std::string> scales;  ///< What the heat colours stand for.
  bool has_labels = true;
  std::function<RenderScene(const SequenceFrame&)> scene_of;
};

}  // namespace kiln

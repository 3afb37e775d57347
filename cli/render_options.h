#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/options.h"
#include "render/asset_sequence.h"
#include "render/frame_files.h"
#include "render/run_sequence.h"

namespace kiln {

enum class RenderFormat : std::uint8_t { png, gif, frames };

/// What the user asked of `render`.
struct RenderOptions {
  void declare(Options& options);

  /// Works out the format. Throws InputError for options that contradict each other.
  void settle();

  std::string input_path;
  std::string output_path;
  std::optional<RenderFormat> format;
  std::optional<ImageKinds> images;
  std::optional<double> speed;
  bool hides_labels = false;

  PictureOptions picture;
  bool has_size = false;
  bool has_view = false;
  Overlays overlays;

  std::optional<AssetPart> part;
  std::optional<double> explode;

  std::optional<std::int64_t> episode;
  FrameRange range;
  std::optional<int> frames;
  std::optional<Coloring> coloring;

 private:
  void declare_output(Options& options);
  void declare_camera(Options& options);
  void declare_content(Options& options);
};

}  // namespace kiln

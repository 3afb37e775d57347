// A sequence as a folder of images, with the camera and the legend that a dataset needs.
#pragma once

#include "io/file/output_folder.h"
#include "render/sequence.h"

namespace kiln {

struct ImageKinds {
  bool color = false;
  bool depth = false;     ///< Metres, as NumPy's float32.
  bool depth_mm = false;  ///< Millimetres, as a 16-bit PNG.
  bool segmentation = false;
};

/// Adds each frame's images, and frames.json. Throws InputError if 16 bits cannot hold the
/// segments.
void add_frame_files(const Sequence& sequence, const ImageKinds& kinds, OutputFolder& folder);

/// Whether that has been done to this folder before.
bool holds_frame_files(const std::string& folder);

}  // namespace kiln

// Median cut: Heckbert 1982, "Color Image Quantization for Frame Buffer Display".
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/image/image.h"

namespace kiln {

/// The noise of soft shadows is within this many levels. Keeping it would not show, and compresses
/// badly.
inline constexpr int unseen_level_difference = 4;

struct Palette {
  /// At most `size` colours, which is at most 256, to stand for the pixels.
  Palette(std::span<const Pixel> pixels, std::size_t size);

  std::vector<Pixel> colors;
  std::vector<std::uint8_t> indices;  ///< One for each pixel.
};

}  // namespace kiln

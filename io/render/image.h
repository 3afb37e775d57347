#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/vector.h"

namespace kiln {

/// Linear red, green and blue; 1 is white.
using Color = Vec3f;

/// sRGB.
using Pixel = std::array<std::uint8_t, 3>;

Pixel to_pixel(const Color& color);
Color to_color(const Pixel& pixel);

/// Rows run from the top.
struct Image {
  Image(int columns, int rows, const Pixel& fill = {});

  Pixel& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  const Pixel& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }

  int width;
  int height;
  std::vector<Pixel> pixels;
};

/// Copies `part`, which must fit, with its top left corner at (x, y).
void paste(Image& image, const Image& part, int x, int y);

/// How many times its least size a label is, on a picture this wide.
inline int label_scale(int width) { return 1 + (width + 300) / 700; }
inline constexpr int label_height = 14;  ///< At its least size.

/// Writes a line of ASCII on a pale tag at the left edge, from the row `top` down.
void draw_label(Image& image, const std::string& text, int top = 0);

std::string encode_png(const Image& image);
/// One 16-bit channel.
std::string encode_grey_png(std::span<const std::uint16_t> levels, int width, int height);

/// Reads PNG, JPEG, BMP or TGA. Gives nothing for other data, or above 64 million pixels.
std::optional<Image> decode_image(std::span<const std::uint8_t> bytes);

}  // namespace kiln

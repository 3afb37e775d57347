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

inline constexpr int label_height = 14;  ///< In pixels, at a scale of 1.

/// Writes a line of ASCII on a pale tag at the left edge, from the row `top` down. The letters are
/// `most_scale` times their least size, or smaller if the line would not fit.
void draw_label(Image& image, const std::string& text, int top, int most_scale);

std::string encode_png(const Image& image);
/// A PNG with one 16-bit channel.
std::string encode_grey_png(std::span<const std::uint16_t> levels, int width, int height);

/// Reads PNG, JPEG, BMP or TGA. Gives nothing for other data, or above 64 million pixels.
std::optional<Image> decode_image(std::span<const std::uint8_t> bytes);

}  // namespace kiln

#include "io/image/image.h"

#include <png.h>
#include <stb/stb_easy_font.h>
#include <stb/stb_image.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <memory>
#include <new>

namespace kiln {
namespace {

std::uint8_t encode_srgb(float linear) {
  const float x = clamp(linear, 0.0f, 1.0f);
  const float curved = x <= 0.0031308f ? 12.92f * x : 1.055f * std::pow(x, 1 / 2.4f) - 0.055f;
  return static_cast<std::uint8_t>(std::lround(curved * 255));
}

/// The font gives each stroke as four of these, at the corners of a rectangle.
struct FontCorner {
  float x, y, z;
  std::uint32_t color;
};

void blend_rectangle(Image& image, int left, int top, int right, int bottom, const Color& color,
                     float opacity) {
  for (int y = std::max(top, 0); y < std::min(bottom, image.height); ++y) {
    for (int x = std::max(left, 0); x < std::min(right, image.width); ++x) {
      image.at(x, y) = to_pixel(to_color(image.at(x, y)) * (1 - opacity) + color * opacity);
    }
  }
}

std::string png_bytes(const void* pixels, int width, int height, png_uint_32 format) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(width);
  png.height = static_cast<png_uint_32>(height);
  png.format = format;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  // With valid sizes and room for the worst case, only an allocation can fail.
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, pixels, 0, nullptr) == 0) {
    throw std::bad_alloc();
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

Pixel to_pixel(const Color& color) {
  return {encode_srgb(color.x), encode_srgb(color.y), encode_srgb(color.z)};
}

Color to_color(const Pixel& pixel) {
  static const std::array<float, 256> linear = [] {
    std::array<float, 256> table{};
    for (std::size_t level = 0; level < table.size(); ++level) {
      const float x = static_cast<float>(level) / 255;
      table[level] = x <= 0.04045f ? x / 12.92f : std::pow((x + 0.055f) / 1.055f, 2.4f);
    }
    return table;
  }();
  return {linear[pixel[0]], linear[pixel[1]], linear[pixel[2]]};
}

Image::Image(int columns, int rows, const Pixel& fill)
    : width(columns), height(rows), pixels(static_cast<std::size_t>(columns) * rows, fill) {}

void paste(Image& image, const Image& part, int x, int y) {
  for (int row = 0; row < part.height; ++row) {
    std::copy_n(&part.at(0, row), part.width, &image.at(x, y + row));
  }
}

void draw_label(Image& image, const std::string& text, int top, int most_scale) {
  constexpr std::size_t max_corners_per_letter = 64;
  constexpr int padding = 3;
  std::string letters = text;
  std::ranges::replace_if(letters, [](char c) { return c < ' ' || c > '~'; }, '?');
  std::vector<FontCorner> corners(letters.size() * max_corners_per_letter);
  const int strokes = stb_easy_font_print(padding, padding, letters.data(), nullptr, corners.data(),
                                          static_cast<int>(corners.size() * sizeof(FontCorner)));
  const int width = stb_easy_font_width(letters.data()) + 2 * padding;
  const int scale = std::clamp(image.width / width, 1, most_scale);
  blend_rectangle(image, 0, top, width * scale, top + label_height * scale, {1, 1, 1}, 0.6f);
  const auto place = [&](float coordinate) { return static_cast<int>(coordinate) * scale; };
  for (int stroke = 0; stroke < strokes; ++stroke) {
    const FontCorner& low = corners[4 * stroke];
    const FontCorner& high = corners[4 * stroke + 2];
    blend_rectangle(image, place(low.x), top + place(low.y), place(high.x), top + place(high.y),
                    {0.03f, 0.035f, 0.05f}, 1);
  }
}

std::string encode_png(const Image& image) {
  return png_bytes(image.pixels.data(), image.width, image.height, PNG_FORMAT_RGB);
}

std::string encode_grey_png(std::span<const std::uint16_t> levels, int width, int height) {
  return png_bytes(levels.data(), width, height, PNG_FORMAT_LINEAR_Y);
}

std::optional<Image> decode_image(std::span<const std::uint8_t> bytes) {
  constexpr std::int64_t max_pixels = std::int64_t{8192} * 8192;
  if (bytes.empty() || bytes.size() > INT_MAX) return std::nullopt;
  const auto size = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(bytes.data(), size, &width, &height, &channels) == 0 ||
      std::abs(std::int64_t{width} * height) > max_pixels) {
    return std::nullopt;
  }
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(bytes.data(), size, &width, &height, &channels, 3), stbi_image_free);
  if (!decoded || width < 1 || height < 1) return std::nullopt;
  Image image(width, height);
  std::memcpy(image.pixels.data(), decoded.get(), image.pixels.size() * sizeof(Pixel));
  return image;
}

}  // namespace kiln

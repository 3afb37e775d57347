#include "io/image/palette.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/bounds.h"

namespace kiln {
namespace {

/// Some of the pixels, by their numbers.
struct ColorBox {
  ColorBox(std::span<const Pixel> pixels, std::span<std::uint32_t> numbers) : members(numbers) {
    Vec3d squares{};
    Boundsd extent = Boundsd::empty();
    for (const std::uint32_t member : members) {
      const auto& [red, green, blue] = pixels[member];
      const Vec3d color{1.0 * red, 1.0 * green, 1.0 * blue};
      extent = merged(extent, color);
      mean += color;
      squares += scaled(color, color);
    }
    const auto count = static_cast<double>(members.size());
    mean = mean / count;
    const Vec3d errors = squares - scaled(mean, mean) * count;
    error = max_component(errors);
    while (errors[widest_axis] < error) ++widest_axis;
    if (max_component(extent.size()) <= unseen_level_difference) error = 0;
  }

  std::span<std::uint32_t> members;
  Vec3d mean{};
  double error = 0;  ///< The sum of squares about the mean, along the widest axis, if it shows.
  int widest_axis = 0;
};

}  // namespace

// The box with the most error is cut at its mean, so a small patch of a strong colour keeps it.
Palette::Palette(std::span<const Pixel> pixels, std::size_t size) : indices(pixels.size()) {
  if (pixels.empty()) return;
  std::vector<std::uint32_t> numbers(pixels.size());
  std::iota(numbers.begin(), numbers.end(), 0U);
  std::vector<ColorBox> boxes{{pixels, numbers}};
  while (boxes.size() < size) {
    ColorBox& worst = *std::ranges::max_element(boxes, {}, &ColorBox::error);
    if (worst.error == 0) break;
    const auto upper = std::ranges::partition(worst.members, [&](std::uint32_t member) {
      return pixels[member][worst.widest_axis] <= worst.mean[worst.widest_axis];
    });
    worst = {pixels, {worst.members.begin(), upper.begin()}};
    boxes.emplace_back(pixels, std::span(upper.begin(), upper.end()));
  }
  for (const ColorBox& box : boxes) {
    for (const std::uint32_t member : box.members)
      indices[member] = static_cast<std::uint8_t>(colors.size());
    Pixel& color = colors.emplace_back();
    for (int axis = 0; axis < 3; ++axis)
      color[axis] = static_cast<std::uint8_t>(std::lround(box.mean[axis]));
  }
}

}  // namespace kiln

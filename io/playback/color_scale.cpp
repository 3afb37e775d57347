#include "io/playback/color_scale.h"

#include <algorithm>
#include <iterator>

namespace kiln {

Color heat_color(double level) {
  static constexpr Pixel stops[] = {
      {44, 72, 160}, {52, 156, 196}, {118, 190, 110}, {244, 200, 58}, {212, 48, 38}};
  const double place = (level > 0 ? min(level, 1.0) : 0) * (std::size(stops) - 1);
  const std::size_t low = std::min(static_cast<std::size_t>(place), std::size(stops) - 2);
  const auto share = static_cast<float>(place - static_cast<double>(low));
  return to_color(stops[low]) * (1 - share) + to_color(stops[low + 1]) * share;
}

void draw_color_scale(Image& picture, std::span<const std::string> meanings) {
  const int scale = 1 + picture.width / 700;
  const int line = label_height * scale;
  if (meanings.empty() || picture.height < 6 * line) return;
  int top = picture.height - line / 2;
  for (int x = 0; x < picture.width; ++x) {
    const Pixel pixel = to_pixel(heat_color(x / (picture.width - 1.0)));
    for (int y = top; y < picture.height; ++y) picture.at(x, y) = pixel;
  }
  for (const std::string& meaning : meanings) draw_label(picture, meaning, top -= line, scale);
}

}  // namespace kiln

#include "render/sheet.h"

#include <fmt/core.h>

#include "core/error.h"

namespace kiln {
namespace {

/// At least as many columns as rows, and a few more if that leaves no gap.
int sheet_columns(int frames) {
  int least = 1;
  while (least * least < frames) ++least;
  for (int columns = least; columns <= least + least / 2; ++columns) {
    if (frames % columns == 0) return columns;
  }
  return least;
}

}  // namespace

Image draw_sheet(const Sequence& sequence) {
  constexpr int gutter = 4;
  constexpr std::int64_t max_pixels = std::int64_t{8192} * 8192;
  if (std::ssize(sequence.frames) * sequence.camera.width * sequence.camera.height > max_pixels) {
    throw InputError({}, fmt::format("the sheet would have more than {} pixels", max_pixels),
                     "use fewer --frames, or a smaller --size");
  }
  const auto count = static_cast<int>(sequence.frames.size());
  const int columns = sheet_columns(count);
  const int across = sequence.camera.width + gutter;
  const int down = sequence.camera.height + gutter;
  Image sheet(columns * across - gutter, (count + columns - 1) / columns * down - gutter,
              {255, 255, 255});
  for (int index = 0; index < count; ++index) {
    paste(sheet, sequence.labelled_picture(sequence.frames[index], index == 0),
          index % columns * across, index / columns * down);
  }
  return sheet;
}

}  // namespace kiln

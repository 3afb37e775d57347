#include "io/render/chunk_colors.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>

#include "core/elementary.h"
#include "core/error.h"
#include "simulate/batch/rows.h"

namespace kiln {
namespace {

/// A standing wall bears a thousandth of its strength, so the scale is logarithmic.
constexpr double stress_decades = 4;

/// From blue at 0 to red at 1.
Color heat_color(double level) {
  static constexpr Pixel stops[] = {
      {44, 72, 160}, {52, 156, 196}, {118, 190, 110}, {244, 200, 58}, {212, 48, 38}};
  const double place = clamp(level, 0.0, 1.0) * (std::size(stops) - 1);
  const std::size_t low = std::min(static_cast<std::size_t>(place), std::size(stops) - 2);
  const auto share = static_cast<float>(place - static_cast<double>(low));
  return to_color(stops[low]) * (1 - share) + to_color(stops[low + 1]) * share;
}

class ChunkGauge {
 public:
  ChunkGauge(Recording& recording, std::int64_t row, std::int64_t index) : recording_(recording) {
    recording.read_frame(row, index, frame_);
    for (const Channel& channel : recording.header().layout.channels) {
      channels_.emplace(channel.path, channels_.size());
    }
  }

  double stress_level(const ChunkRecords& chunk) const {
    double most = 0;
    for (const std::int32_t bond : chunk.bonds) {
      for (int kind = 0; kind < 3; ++kind) {
        most = max(most, number(chunk, "bond_stress", 3 * bond + kind) / chunk.strength[kind]);
      }
    }
    return most > 0 ? 1 + log(most) / (log(10.0) * stress_decades) : 0;
  }

  double damage_level(const ChunkRecords& chunk) const {
    double least = 1;
    for (const std::int32_t bond : chunk.bonds)
      least = min(least, number(chunk, "bond_health", bond));
    for (const std::int32_t own : chunk.lineage)
      least = min(least, number(chunk, "chunk_health", own));
    return 1 - least;
  }

 private:
  double number(const ChunkRecords& chunk, const char* name, std::size_t index) const {
    const std::string path = chunk.group + "/" + name;
    if (const auto found = channels_.find(path); found != channels_.end()) {
      const ElementType type = recording_.header().layout.channels[found->second].type;
      const std::vector<std::byte>& row = frame_.data[found->second];
      if (index < row.size() / element_size(type)) return element_at(type, row, index);
    }
    throw InputError({recording_.name()}, path + " was not recorded",
                     "add it to the scene's record.channels, and run it again");
  }

  Recording& recording_;
  std::map<std::string, std::size_t> channels_;
  Frame frame_;
};

}  // namespace

void color_chunks(Recording& recording, std::int64_t row, std::int64_t index, Coloring coloring,
                  std::span<BodyLook> looks) {
  if (coloring == Coloring::body) return;
  if (std::ranges::none_of(looks, [](const BodyLook& look) { return look.chunk.has_value(); })) {
    throw InputError({recording.name()}, "the scene has no fractured body to colour",
                     "leave out --color");
  }
  const ChunkGauge gauge(recording, row, index);
  for (BodyLook& look : looks) {
    if (look.is_static) continue;
    Color color{0.6F, 0.6F, 0.6F};
    if (look.chunk) {
      color = heat_color(coloring == Coloring::stress ? gauge.stress_level(*look.chunk)
                                                      : gauge.damage_level(*look.chunk));
    }
    for (PlacedFigure& placed : look.parts.figures) placed.color = color;
  }
}

void draw_color_scale(Image& picture, Coloring coloring) {
  constexpr int label_height = 14;
  constexpr int bar_height = 8;
  if (coloring == Coloring::body || picture.height < 4 * (label_height + bar_height)) return;
  const int top = picture.height - bar_height;
  for (int x = 0; x < picture.width; ++x) {
    const Pixel pixel = to_pixel(heat_color(x / (picture.width - 1.0)));
    for (int y = top; y < picture.height; ++y) picture.at(x, y) = pixel;
  }
  Image label(std::min(picture.width, 270), label_height, {255, 255, 255});
  draw_label(label, coloring == Coloring::stress ? "stress / strength, 0.01% to 100% (log scale)"
                                                 : "damage, none to broken");
  paste(picture, label, 0, top - label_height);
}

}  // namespace kiln

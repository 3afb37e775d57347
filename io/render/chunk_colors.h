// Colours the chunks of fractured bodies by what a recording says of them.
#pragma once

#include <cstdint>
#include <span>

#include "io/recording.h"
#include "io/render/body_figures.h"

namespace kiln {

enum class Coloring : std::uint8_t { body, stress, damage };

/// Paints chunks for one stored frame, and other bodies grey. Coloring::body changes nothing.
/// Throws InputError if the recording lacks what the colouring needs.
void color_chunks(Recording& recording, std::int64_t row, std::int64_t index, Coloring coloring,
                  std::span<BodyLook> looks);

/// Along the bottom of the picture.
void draw_color_scale(Image& picture, Coloring coloring);

}  // namespace kiln

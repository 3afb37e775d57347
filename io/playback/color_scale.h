#pragma once

#include <span>
#include <string>

#include "io/image/image.h"

namespace kiln {

/// The heat colour of a level, from blue at 0 to red at 1.
Color heat_color(double level);

/// Draws the heat colours along the bottom of a picture, if there is room and they have a meaning.
void draw_color_scale(Image& picture, std::span<const std::string> meanings);

}  // namespace kiln

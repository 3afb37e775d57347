#pragma once

#include "io/render/camera.h"
#include "io/render/figure.h"

namespace kiln {

/// Draws a stage's strokes over its picture, the farthest first.
void draw_strokes(const Stage& stage, const Camera& camera, Image& picture);

}  // namespace kiln

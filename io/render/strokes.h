#pragma once

#include "io/render/camera.h"
#include "io/render/render_scene.h"

namespace kiln {

/// Draws a scene's strokes over its picture, the farthest first.
void draw_strokes(const RenderScene& scene, const Camera& camera, Image& picture);

}  // namespace kiln

#pragma once

#include "io/playback/render_scene.h"
#include "render/camera.h"

namespace kiln {

/// Draws a scene's strokes over its picture, the farthest first.
void draw_strokes(const RenderScene& scene, const Camera& camera, Image& picture);

}  // namespace kiln

#pragma once

#include "io/image/image.h"
#include "io/playback/render_scene.h"
#include "render/camera.h"

namespace kiln {

/// The scene as the camera sees it. The pixels do not depend on the thread count.
Image draw_scene(const RenderScene& scene, const Camera& camera);

}  // namespace kiln

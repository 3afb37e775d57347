#pragma once

#include "io/render/camera.h"
#include "io/render/image.h"
#include "io/render/render_scene.h"

namespace kiln {

/// The scene as the camera sees it. The pixels do not depend on the thread count.
Image draw_scene(const RenderScene& scene, const Camera& camera);

}  // namespace kiln

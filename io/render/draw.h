#pragma once

#include "io/render/camera.h"
#include "io/render/figure.h"
#include "io/render/image.h"

namespace kiln {

/// The stage as the camera sees it. The pixels do not depend on the thread count.
Image draw_stage(const Stage& stage, const Camera& camera);

}  // namespace kiln

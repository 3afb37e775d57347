#pragma once

#include <string>
#include <vector>

#include "io/render/figure.h"
#include "simulate/scene/scene.h"

namespace kiln {

/// How one body, or one chunk of it, looks.
struct BodyLook {
  std::string name;
  bool is_static = false;
  Posed start = Posed::identity();
  Stage parts;  ///< In the body's frame.
};

/// The bodies of an episode with the sizes and assets that it drew. Triggers are left out.
std::vector<BodyLook> body_looks(const Scene& scene, std::int64_t episode);

}  // namespace kiln

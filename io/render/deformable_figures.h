#pragma once

#include <vector>

#include "io/render/figure.h"
#include "simulate/batch/recording.h"
#include "simulate/scene/scene.h"

namespace kiln {

/// A cloth, a soft body or a set of particles in one frame.
struct DeformableShape {
  Mesh mesh;          ///< Particles have no triangles, and those that are not alive are left out.
  float spacing = 0;  ///< Of particles [m].
};

/// Those whose positions were recorded.
std::vector<DeformableShape> deformable_shapes(const Scene& scene, const Layout& layout,
                                               const Frame& frame);

PlacedFigure deformable_figure(const DeformableShape& shape, std::size_t index);

}  // namespace kiln

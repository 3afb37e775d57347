#pragma once

#include "cook/mesh.h"
#include "simulate/geometry/geometry.h"
#include "simulate/geometry/shape.h"

namespace kiln {

/// The surface of a shape, with its scale and margin, wound outward even when mirrored.
///
/// It is closed for a convex shape, and its vertices lie on the true surface. A mesh gives its own
/// triangles, and a plane none.
Mesh shape_mesh(const GeometryView& view, const Shape& shape);

}  // namespace kiln

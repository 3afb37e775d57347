#pragma once

#include "cook/mesh.h"
#include "core/matrix.h"
#include "simulate/geometry/geometry.h"
#include "simulate/geometry/shape.h"

namespace kiln {

/// Mass properties at density 1, in the shape's frame.
struct ShapeMass {
  double volume = 0;
  Vec3d center{};
  Mat3d inertia{};  ///< About `center` [m^5].
};

/// Zeros unless the mesh is closed and wound outward.
ShapeMass solid_mass(const Mesh& mesh);

/// Includes the margin and the scale. A plane, and a mesh that encloses nothing, give zeros.
ShapeMass shape_mass(const GeometryView& view, const Shape& shape);

/// The mass of a solid after it is scaled along the axes of its frame.
ShapeMass scale_mass(const ShapeMass& mass, const Vec3d& scale);

}  // namespace kiln

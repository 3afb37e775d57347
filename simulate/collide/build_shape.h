// From a scene's `shape:` to Shape.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "simulate/collide/geometry_store.h"
#include "simulate/collide/shape.h"
#include "simulate/collide/shape_mass.h"
#include "simulate/scene/entry.h"

namespace kiln {

struct PlacedShape {
  Shape shape;
  Posed pose = Posed::identity();
};

/// Throws InputError for a triangle that names no vertex.
Mesh read_inline_mesh(const Drawn& entry, TableKey vertices, TableKey triangles);

/// Stores the shape's points, triangles, heights or plug-in's geometry. Returns -1 if it has none.
std::int32_t store_shape_geometry(const Entry& shape, GeometryStore& store);

/// For any shape but a compound. `geometry` is what store_shape_geometry() returned.
Shape read_shape(const Drawn& shape, std::int32_t geometry);

/// Scales a shape along the axes of the frame that it is placed in; a negative factor mirrors.
/// Throws InputError, with no location, if the result is not a shape that exists, such as a
/// sheared box.
PlacedShape scale_shape(const PlacedShape& placed, const Vec3d& scale);

/// The mass of a solid after the same scaling.
ShapeMass scale_mass(const ShapeMass& mass, const Vec3d& scale);

}  // namespace kiln

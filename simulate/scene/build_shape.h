// From a scene's `shape:` to Shape.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "simulate/geometry/geometry_store.h"
#include "simulate/geometry/shape.h"
#include "simulate/geometry/shape_mass.h"
#include "simulate/schema/entry.h"

namespace kiln {

struct PlacedShape {
  Shape shape;
  Posed pose = Posed::identity();
};

/// Throws InputError for a triangle that names no vertex.
Mesh read_inline_mesh(const SampledEntry& entry, TableKey vertices, TableKey triangles);

/// Stores the shape's points, triangles, heights or plug-in's geometry. Returns -1 if it has none.
std::int32_t store_shape_geometry(const Entry& shape, GeometryStore& store);

/// For any shape but a compound. `geometry` is what store_shape_geometry() returned.
Shape read_shape(const SampledEntry& shape, std::int32_t geometry);

/// Scales a shape along the axes of the frame that it is placed in; a negative factor mirrors.
/// Throws InputError, with no location, if the result is not a shape that exists, such as a
/// sheared box.
PlacedShape scale_shape(const PlacedShape& placed, const Vec3d& scale);

}  // namespace kiln

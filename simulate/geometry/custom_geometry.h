// Where collision calls on a plug-in's shapes. custom_contact.cpp and custom_support.cpp define
// these functions.
//
// A convex one has the type `supported`. Any other is the `mesh` of its surface, so whatever the
// plug-in does not answer falls to those triangles. Scenes with plug-ins never run on a GPU.
#pragma once

#include <kiln/geometry.h>

#include "core/pose.h"
#include "simulate/geometry/geometry.h"
#include "simulate/geometry/manifold.h"
#include "simulate/geometry/shape.h"

// Guards a statement that calls a plug-in.
#ifdef __CUDACC__
#define KILN_ON_HOST(...)
#else
#define KILN_ON_HOST(...) __VA_ARGS__
#endif

namespace kiln {

struct Distance;
struct Hit;

KILN_INLINE bool is_custom_mesh(const GeometryView& view, const Shape& shape) {
  return shape.type == ShapeType::mesh && view.meshes[shape.geometry].custom >= 0;
}

/// As collide_mesh(), where either shape is a custom mesh. If `b` is one, `a` is not convex.
int collide_custom(const GeometryView& view, const Shape& a, const Shape& b, const Posef& b_in_a,
                   float max_distance, Manifold (&out)[max_mesh_manifolds]);

// As their namesakes in queries.h, for a target that is a custom mesh.
api::Answer raycast_custom(const GeometryView& view, const Shape& target, const Vec3f& origin,
                           const Vec3f& translation, Hit& hit);
api::Answer sweep_custom(const GeometryView& view, const Shape& target, const Shape& shape,
                         const Posef& start, const Vec3f& translation, Hit& hit);
api::Answer distance_custom(const GeometryView& view, const Shape& target, const Shape& shape,
                            const Posef& pose, float max_distance, Distance& out);
api::Answer overlap_custom(const GeometryView& view, const Shape& target, const Shape& shape,
                           const Posef& pose);

namespace collide {

struct ConvexCore;
struct Feature;

void look_up_supported(const GeometryView& view, std::int32_t index, ConvexCore& core);
Vec3d supported_point(const ConvexCore& core, const Vec3d& d);
void supported_feature(const ConvexCore& core, const Vec3f& d, Feature& feature);

}  // namespace collide
}  // namespace kiln

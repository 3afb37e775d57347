#include "io/mesh/mesh_instance.h"

#include <algorithm>

#include "core/error.h"

namespace kiln {

MeshInstance::MeshInstance(SoupBuilder& builder, const AffineTransform& transform)
    : builder_(builder),
      transform_(transform),
      is_mirrored_(determinant(transform.linear) < 0),
      first_vertex_(builder.vertex_count()) {
  const Mat3d& m = transform.linear;
  normal_transform_ =
      Mat3d{cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)} * (is_mirrored_ ? -1 : 1);
}

void MeshInstance::add_vertex(const Vec3d& position) {
  const Vec3d placed = transform_.linear * position + transform_.offset;
  if (!is_finite(placed))
    throw InputError({builder_.path()}, "a coordinate is not finite", "export the model again");
  builder_.add_vertex(placed);
}

void MeshInstance::add_polygon(std::span<PolygonCorner> corners, std::int32_t material) {
  for (PolygonCorner& corner : corners) {
    if (corner.vertex < 0 || corner.vertex >= builder_.vertex_count() - first_vertex_) {
      throw InputError({builder_.path()}, "a face names a vertex that is not there",
                       "export the model again");
    }
    corner.vertex += first_vertex_;
    if (!corner.normal) continue;
    const Vec3d normal = normal_transform_ * to_double(*corner.normal);
    corner.normal = length_squared(normal) > 0 ? to_float(normalized(normal)) : Vec3f{};
  }
  if (is_mirrored_ && !corners.empty()) std::reverse(corners.begin() + 1, corners.end());
  builder_.add_polygon(corners, material);
}

}  // namespace kiln

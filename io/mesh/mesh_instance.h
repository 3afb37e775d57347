// Places the meshes of a scene graph in a soup.
#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.h"
#include "io/mesh/soup_builder.h"

namespace kiln {

struct AffineTransform {
  Mat3d linear = Mat3d::identity();
  Vec3d offset{};
};

/// `inner` applies first.
inline AffineTransform operator*(const AffineTransform& outer, const AffineTransform& inner) {
  return {outer.linear * inner.linear, outer.linear * inner.offset + outer.offset};
}

/// One copy of a mesh. It takes vertices and normals in the mesh's own frame, and reverses the
/// winding under a mirror, so that the copy stays outward. Damage throws InputError.
class MeshInstance {
 public:
  MeshInstance(SoupBuilder& builder, const AffineTransform& transform);

  void add_vertex(const Vec3d& position);

  /// The corners count this copy's vertices from 0, and are overwritten.
  void add_polygon(std::span<PolygonCorner> corners, std::int32_t material);

 private:
  SoupBuilder& builder_;
  AffineTransform transform_;
  Mat3d normal_transform_;
  bool is_mirrored_;
  std::int32_t first_vertex_;
};

}  // namespace kiln

#pragma once

#include "cook/mesh.h"
#include "core/bounds.h"
#include "core/matrix.h"

namespace kiln {

/// At density 1. All but `area` mean something only for a closed mesh.
struct MassProperties {
  double volume = 0;  ///< Negative if the mesh is inside out.
  double area = 0;
  Vec3d center{};   ///< The centroid, or the AABB's centre if there is no volume.
  Mat3d inertia{};  ///< About `center` [m^5].
};

/// Exact for the polyhedron, however far it lies from the origin.
MassProperties mass_properties(const Mesh& mesh);
MassProperties mass_properties(const Meshd& mesh);

/// The AABB of all vertices.
template <class T>
Bounds<T> bounds_of(const BasicMesh<T>& mesh) {
  auto box = Bounds<T>::empty();
  for (const Vec3<T>& vertex : mesh.vertices) box = merged(box, vertex);
  return box;
}

}  // namespace kiln

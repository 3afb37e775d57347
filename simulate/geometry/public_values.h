// Between the public headers' values and the engine's own.
#pragma once

#include <kiln/math.h>

#include "cook/mesh.h"
#include "core/pose.h"
#include "simulate/geometry/shape_mass.h"

namespace kiln {

/// Zeros lose their sign, which differs between lane widths.
template <class T>
api::Vec3 to_public(const Vec3<T>& v) {
  return {v.x + 0.0, v.y + 0.0, v.z + 0.0};
}
template <class T>
api::Quat to_public(const Quat<T>& q) {
  return {q.x + 0.0, q.y + 0.0, q.z + 0.0, q.w + 0.0};
}
inline api::Pose to_public(const Posed& pose) {
  return {to_public(pose.position), to_public(pose.orientation)};
}
inline api::Mass to_public(const ShapeMass& mass) {
  const Mat3d& m = mass.inertia;
  return {mass.volume, to_public(mass.center), {to_public(m.x), to_public(m.y), to_public(m.z)}};
}
inline api::Mesh to_public(const Mesh& mesh) {
  api::Mesh result{.triangles = mesh.triangles};
  for (const Vec3f& vertex : mesh.vertices) result.vertices.push_back(to_public(vertex));
  return result;
}

inline Vec3d from_public(const api::Vec3& v) { return {v.x, v.y, v.z}; }
inline Quatd from_public(const api::Quat& q) { return {q.x, q.y, q.z, q.w}; }
inline Posed from_public(const api::Pose& pose) {
  return {from_public(pose.position), from_public(pose.orientation)};
}
inline Mat3d from_public(const api::Mat3& m) {
  return {from_public(m[0]), from_public(m[1]), from_public(m[2])};
}
inline ShapeMass from_public(const api::Mass& mass) {
  return {mass.volume, from_public(mass.center), from_public(mass.inertia)};
}
inline Vec3f single(const api::Vec3& v) { return to_float(from_public(v)); }

Mesh single_mesh(const Meshd& mesh);

/// Throws InputError for a vertex that is not finite, or an index out of range.
Meshd checked_mesh(const api::Mesh& mesh);

}  // namespace kiln

#pragma once

#include <kiln/math.h>

#include <cstdint>

namespace kiln::api {

/// A convex shape about its origin, with its axis along z, as in a scene.
struct Primitive {
  enum class Kind : std::uint8_t { sphere, capsule, box, cylinder, cone };

  static Primitive sphere(double radius) { return {Kind::sphere, radius}; }
  /// Its caps come on top of the length.
  static Primitive capsule(double radius, double length) { return {Kind::capsule, radius, length}; }
  static Primitive box(const Vec3& size) { return {Kind::box, 0, 0, size}; }
  static Primitive cylinder(double radius, double length) {
    return {Kind::cylinder, radius, length};
  }
  static Primitive cone(double radius, double length) { return {Kind::cone, radius, length}; }

  Kind kind = Kind::sphere;
  double radius = 0;
  double length = 0;
  Vec3 size;  ///< Full extents.
};

}  // namespace kiln::api

// The plain values that kiln's public functions take. SI units and radians; Z is up.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace kiln::api {

struct Vec3 {
  double x = 0, y = 0, z = 0;
};

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
inline Vec3 operator*(const Vec3& a, double s) { return {a.x * s, a.y * s, a.z * s}; }
inline Vec3 operator/(const Vec3& a, double s) { return {a.x / s, a.y / s, a.z / s}; }
inline double dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(const Vec3& a) { return std::sqrt(dot(a, a)); }

/// The unit vector along `a`, or `fallback` if `a` is zero.
inline Vec3 normalized(const Vec3& a, const Vec3& fallback = {1, 0, 0}) {
  const double size = length(a);
  return size > 0 ? a / size : fallback;
}

/// A rotation, as a unit quaternion.
struct Quat {
  double x = 0, y = 0, z = 0, w = 1;
};

inline Vec3 rotate(const Quat& q, const Vec3& v) {
  const Vec3 axis{q.x, q.y, q.z};
  const Vec3 twice = cross(axis, v) * 2;
  return v + twice * q.w + cross(axis, twice);
}

/// Takes points from an inner frame to an outer one: rotates, then translates.
struct Pose {
  Vec3 position;
  Quat orientation;
};

/// The pose of a body's own frame, and the velocity of its centre of mass: 13 doubles.
struct BodyState {
  Pose pose;
  Vec3 velocity;
  Vec3 angular_velocity;
};

struct Bounds {
  Vec3 low, high;
};

/// A 3x3 matrix, as its rows.
using Mat3 = std::array<Vec3, 3>;

/// Of a solid at a density of 1 kg/m^3.
struct Mass {
  double volume = 0;
  Vec3 center;
  Mat3 inertia;  ///< About `center` [m^5].
};

/// Triangles run counter-clockwise seen from outside.
struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<std::int32_t, 3>> triangles;
};

}  // namespace kiln::api

#include "io/robot/inertia_repair.h"

#include <algorithm>
#include <array>

#include "cook/principal_axes.h"

namespace kiln {
namespace {

/// A repaired inertia's least moment over its largest: that of a rod 40 times as long as thick.
constexpr double least_moment_share = 1e-3;

/// Projects rising moments onto the cone in which none passes the other two: onto its face
/// a + b = c, or else that face's edge a = 0, or else its tip.
Vec3d nearest_possible_moments(Vec3d moments) {
  moments += Vec3d{1, 1, -1} * (max(moments.z - moments.x - moments.y, 0.0) / 3);
  if (moments.x < 0) moments = Vec3d{0, 1, 1} * max((moments.y + moments.z) / 2, 0.0);
  moments.x = max(moments.x, least_moment_share * moments.z);
  return moments;
}

}  // namespace

bool is_possible_inertia(const Mat3d& inertia) {
  if (!(trace(inertia) > 0)) {
    return inertia.x == Vec3d{} && inertia.y == Vec3d{} && inertia.z == Vec3d{};
  }
  const Mat3d m = Mat3d::identity() * 0.501 - inertia * (1 / trace(inertia));
  const Mat3d own = inertia * (1 / trace(inertia)) + Mat3d::identity() * 1e-6;
  const auto is_positive = [](const Mat3d& a) {
    return a.x.x > 0 && a.x.x * a.y.y > a.x.y * a.x.y && determinant(a) > 0;
  };
  return is_positive(m) && is_positive(own) && inertia.z.z >= 0;
}

Mat3d nearest_possible_inertia(const Mat3d& inertia) {
  // Adding a multiple of the identity keeps the axes, and makes the trace positive.
  const double largest = max_component(max(abs(inertia.x), max(abs(inertia.y), abs(inertia.z))));
  const Mat3d rows = principal_axes(inertia + Mat3d::identity() * (2 * largest));
  std::array axes{rows.x, rows.y, rows.z};
  const auto moment = [&](const Vec3d& axis) { return dot(axis, inertia * axis); };
  std::ranges::stable_sort(axes, {}, moment);
  const auto [u, v, w] = axes;
  const Vec3d moments = nearest_possible_moments({moment(u), moment(v), moment(w)});
  return transposed(Mat3d{u, v, w}) * Mat3d{u * moments.x, v * moments.y, w * moments.z};
}

}  // namespace kiln

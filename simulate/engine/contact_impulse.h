// What a contact did in the step just solved. It is all that sensors, reports and destruction see
// of a solver.
//
// The points of a manifold share a normal, so they act on only three coordinates of the pair: the
// gap at the friction centre, and the tilts about the two tangents. Friction acts on the other
// three: two slides and the twist.
#pragma once

#include "simulate/engine/body.h"
#include "simulate/geometry/manifold.h"

namespace kiln {

/// The axes of a contact, and its arms from the two centres of mass.
template <class F>
struct ContactFrame {
  Vec3<F> normal, tangent_1, tangent_2, arm_a, arm_b;

  /// B's velocity, or small displacement, relative to A at the friction centre.
  template <class Moving>
  KILN_INLINE Vec3<F> slip(const Moving& a, const Moving& b) const {
    return (b.linear + cross(b.angular, arm_b)) - (a.linear + cross(a.angular, arm_a));
  }
  /// The relative velocity, or small displacement, on the gap and the two tilts.
  template <class Moving>
  KILN_INLINE Vec3<F> normal_motion(const Moving& a, const Moving& b) const {
    const Vec3<F> spin = b.angular - a.angular;
    return {dot(normal, slip(a, b)), dot(tangent_1, spin), dot(tangent_2, spin)};
  }

  /// The impulses on both bodies from a wrench at the friction centre.
  KILN_INLINE Jacobian<F> at_center(const Vec3<F>& linear, const Vec3<F>& angular) const {
    return {linear, cross(arm_a, linear) + angular, cross(arm_b, linear) + angular};
  }
  /// J^T p, for impulses p on the gap and the two tilts.
  KILN_INLINE Jacobian<F> normal_row(const Vec3<F>& impulse) const {
    return at_center(normal * impulse.x, tangent_1 * impulse.y + tangent_2 * impulse.z);
  }
  /// J^T p, for friction impulses p on the two slides and the twist.
  KILN_INLINE Jacobian<F> friction_row(const Vec3<F>& impulse) const {
    return at_center(tangent_1 * impulse.x + tangent_2 * impulse.y, normal * impulse.z);
  }
};

/// World frame. Impulses are those that B received in the whole step [N s, N m s].
struct ContactImpulse {
  struct Point {
    float lever_1, lever_2;                      ///< How the tilts change its gap [m].
    float initial_separation, final_separation;  ///< At the start and the end of the step [m].
    float impulse;                               ///< Normal impulse of the whole step.
    Vec3f position;      ///< On A, from where its collider's centre began the step [m].
    float last_impulse;  ///< Normal impulse of the last sub-step alone.
  };

  std::int32_t contact;  ///< A slot. It is negative in an entry that only pads the list.
  std::int32_t count;    ///< How many of `points` are in use.
  ContactFrame<float> frame;
  Vec3f normal;    ///< The points' sum, on the gap and the two tilts.
  Vec3f friction;  ///< On the two slides and the twist.
  Point points[max_manifold_points];

  KILN_INLINE Vec3f lever(int point) const {
    return {1, points[point].lever_1, points[point].lever_2};
  }
  KILN_INLINE Vec3f friction_impulse() const { return frame.friction_row(friction).linear; }
  KILN_INLINE Vec3f linear_impulse() const { return frame.normal * normal.x + friction_impulse(); }
  /// About the friction centre.
  KILN_INLINE Vec3f angular_impulse() const {
    return frame.tangent_1 * normal.y + frame.tangent_2 * normal.z + frame.normal * friction.z;
  }
  KILN_INLINE void sum_points() {
    normal = {};
    for (int i = 0; i < count; ++i) normal += lever(i) * points[i].impulse;
  }
};

}  // namespace kiln

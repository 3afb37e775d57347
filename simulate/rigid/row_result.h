#pragma once

#include "simulate/rigid/contact_setup.h"

namespace kiln {

/// What one contact did in the step just solved.
struct RowResult {
  const ContactRows& rows;
  BlockAccess<float> at;
  ContactFrame<float> frame;
  Vec3f push{};  ///< The step's impulses on the gap and the two tilts.

  KILN_INLINE RowResult(const Arrays& w, std::int32_t row)
      : rows(w.contact_rows[row / block_lanes]),
        at{row % block_lanes},
        frame(ContactFrame<float>::load(rows, at)) {
    for (int i = 0; i < w.row_ends[row].points; ++i) push += lever(i) * point_impulse(i);
  }

  KILN_INLINE Vec3f lever(int point) const {
    return {1, at(rows.points[point].lever_1), at(rows.points[point].lever_2)};
  }
  /// When the step began.
  KILN_INLINE float first_gap(int point) const { return at(rows.points[point].separation); }
  KILN_INLINE float point_impulse(int point) const { return at(rows.points[point].total); }
  KILN_INLINE Vec3f friction_impulse() const { return frame.gripping(at(rows.total_grip)).linear; }
  /// About the friction centre.
  KILN_INLINE Vec3f angular_impulse() const {
    return frame.tangent_1 * push.y + frame.tangent_2 * push.z +
           frame.normal * at(rows.total_grip.z);
  }
};

}  // namespace kiln

// Shares a load among the chunks that lie flat on something.
//
// Between rigid bodies only the sum of such contacts is determined, and the solver may put all of
// it on any three points. A bed gives the same force and torque as an elastic foundation would: the
// pressure is linear across the plane, and nowhere a pull.
#pragma once

#include "simulate/destruction/contact_lists.h"

namespace kiln {

/// Contacts of one body with one partner, in one plane.
class Bed {
 public:
  KILN_INLINE Bed(const Arrays& w, Span<CrowdEntry> entries) : w_(w), entries_(entries) {}

  /// Returns false if no such pressure was found, as when the body tips over an edge.
  KILN_HOST_DEVICE bool spread() {
    const ContactEnd first(w_, entries_[0]);
    origin_ = to_double(first.arm);
    normal_ = to_double(first.inward());
    across_ = to_double(first.result.frame.tangent_1);
    along_ = cross(normal_, across_);
    Screw total{};
    for (const CrowdEntry& entry : entries_) {
      const ContactEnd end(w_, entry);
      total = total + levered(end.impulse(), to_double(end.arm) - origin_);
    }
    push_ = dot(total.linear, normal_);
    if (!(push_ > 0)) return false;
    const Vec3d to_center = cross(normal_, total.angular) / push_;
    origin_ += to_center;
    slide_ = total.linear - normal_ * push_;
    twist_ = dot(levered(total, -to_center).angular, normal_);
    return find_pressure();
  }

  /// About the contact's friction centre.
  KILN_HOST_DEVICE Screw load_on(const ContactEnd& end) const {
    Screw load{};
    for_points(end, [&](const Vec3d& place, double area) {
      const double share = area * max(dot(pressure_, place), 0.0);
      const Vec3d radius = across_ * place.y + along_ * place.z;
      const Vec3d push = normal_ * push_ + slide_ + cross(normal_, radius) * (twist_ / gyration_);
      load = load + levered({push * share, {}}, origin_ + radius - to_double(end.arm));
    });
    return load;
  }

 private:
  /// A point bears load if it ends the step this near, as a share of the contact's size.
  static constexpr float touching_share = 0.01F;

  /// Of a manifold, whose points lie in no order. An edge or a corner gets a little.
  KILN_INLINE static float area_of(const ContactEnd& end) {
    const int points = end.link.points;
    float sum = 0;
    for (int i = 0; i < (points == 4 ? 4 : points - 2); ++i) {
      const Vec3f corner = end.offset(i);
      sum += length(cross(end.offset((i + 1) % 4) - corner, end.offset((i + 2) % 4) - corner));
    }
    return sum * (points == 4 ? 0.25F : 0.5F) + 0.01F * end.contact.size * end.contact.size;
  }

  /// Calls `visit((1, x, y), area)` for each point that touches, at x and y from the origin.
  template <class Visit>
  KILN_INLINE void for_points(const ContactEnd& end, Visit visit) const {
    const RowResult& result = end.result;
    const double area = double{area_of(end)} / end.link.points;
    for (int i = 0; i < end.link.points; ++i) {
      const float gap = result.first_gap(i) + dot(result.lever(i), result.at(result.rows.travel));
      if (gap > touching_share * end.contact.size && !(result.point_impulse(i) > 0)) continue;
      const Vec3d at = to_double(end.arm + end.offset(i)) - origin_;
      visit(Vec3d{1, dot(at, across_), dot(at, along_)}, area);
    }
  }

  /// Newton's method: fits a plane of pressure to the points that the last one pressed, until the
  /// shares sum to 1 and have no moment about the origin.
  KILN_HOST_DEVICE bool find_pressure() {
    constexpr int max_fits = 12;
    constexpr double tolerance = 1e-4;
    for (int fit = 0; fit <= max_fits; ++fit) {
      Mat3d moments{};
      gyration_ = 0;
      for (const CrowdEntry& entry : entries_) {
        for_points(ContactEnd(w_, entry), [&](const Vec3d& place, double area) {
          const double pressure = dot(pressure_, place);
          if (!(pressure > 0)) return;
          moments = moments + outer(place, place) * area;
          gyration_ += area * pressure * (place.y * place.y + place.z * place.z);
        });
      }
      const double second_moment = moments.y.y + moments.z.z;
      if (!(second_moment > 0)) return false;
      const Vec3d sum = moments * pressure_;
      if (abs(sum.x - 1) < tolerance &&
          sum.y * sum.y + sum.z * sum.z < tolerance * tolerance * gyration_) {
        return true;
      }
      // Points in a line would leave the slope across it free.
      moments.y.y += 1e-7 * second_moment;
      moments.z.z += 1e-7 * second_moment;
      pressure_ = inverse(moments) * Vec3d{1, 0, 0};
    }
    return false;
  }

  const Arrays& w_;
  Span<CrowdEntry> entries_;
  Vec3d origin_{};  ///< The centre of pressure, from the body's centre.
  Vec3d normal_{}, across_{}, along_{};
  double push_ = 0, twist_ = 0;
  Vec3d slide_{};
  Vec3d pressure_{1, 0, 0};  ///< For a unit push: at the origin, and its two slopes.
  double gyration_ = 0;      ///< The second moment of that pressure [m^2].
};

/// Calls `visit(entries)` for each bed that pushes, among contacts that are sorted by partner.
template <class Visit>
KILN_INLINE void for_each_bed(const Arrays& w, Span<CrowdEntry> entries, Visit visit) {
  constexpr float same_plane_cosine = 0.999F;
  std::int32_t first = 0;  // Those before it are done, or with an earlier partner.
  for (std::int32_t seed = 0; seed < entries.size; seed = max(seed + 1, first)) {
    const BodyEnd partner = partner_in(w, entries[seed]);
    while (partner_in(w, entries[first]) != partner) ++first;
    const ContactEnd lead(w, entries[seed]);
    if (!(lead.result.push.x > 0)) continue;
    const std::int32_t start = first;
    for (std::int32_t i = start; i < entries.size && partner_in(w, entries[i]) == partner; ++i) {
      const CrowdEntry entry = entries[i];
      const ContactEnd end(w, entry);
      const float height = dot(end.arm - lead.arm, lead.inward());
      const bool is_flush = dot(end.inward(), lead.inward()) > same_plane_cosine &&
                            abs(height) < 0.25F * lead.contact.size;
      if (i != seed && !is_flush) continue;
      entries[i] = entries[first];
      entries[first++] = entry;
    }
    visit(Span<CrowdEntry>{entries.data + start, first - start});
  }
}

}  // namespace kiln

// The corners of the region in which two faces overlap, seen along a contact normal.
//
// They are the ends of one face's edges, each clipped on its own to the other face (Cyrus and Beck
// 1978, "Generalized Two- and Three-Dimensional Clipping"), and that other face's corners inside
// the first. Four edges go at once, and nothing branches on where they lie.
#pragma once

#include "simulate/geometry/candidates.h"

namespace kiln::collide {

/// What turns points between the cores into points between the rounded shapes.
struct ContactFrame {
  Vec3f normal;  ///< From A to B.
  float margin_b;
  float margins;
  float least;  ///< No point is deeper than the gap itself, though clipping with slop may say so.
  float max_distance;
  float slop;

  KILN_INLINE void add(const Vec3f& on_core_b, float core_distance, Candidates& out) const {
    out.add(on_core_b - normal * margin_b, max(core_distance, least) - margins, max_distance);
  }
};

/// Right-handed axes, as rows, whose z is the unit vector `normal`.
KILN_INLINE Mat3f axes_about(const Vec3f& normal) {
  const Vec3f u = perpendicular(normal);
  return {u, cross(normal, u), normal};
}

/// A polygon or segment in contact coordinates: z along the normal, and the origin at B's.
template <int max_blocks>
struct Outline {
  QuadPoints corners[max_blocks];  ///< The first corner fills the last block.
  int count;
  Vec3f normal;  ///< Outward; zero for a segment.
  float offset;  ///< Its plane's distance from the origin along `normal` [m].

  KILN_INLINE int blocks() const { return max_blocks == 1 ? 1 : (count + 3) / 4; }

  /// From each corner of a block to the next corner.
  KILN_INLINE QuadPoints edges(int block) const {
    const QuadPoints& here = corners[block];
    const QuadPoints& next = corners[block + 1 < blocks() ? block + 1 : 0];
    return QuadPoints{shuffled<1, 2, 3, 4>(here.x, next.x), shuffled<1, 2, 3, 4>(here.y, next.y),
                      shuffled<1, 2, 3, 4>(here.z, next.z)} -
           here;
  }

  KILN_INLINE Quad height_at(const QuadPoints& p) const {
    return (offset - normal.x * p.x - normal.y * p.y) * (1 / normal.z);
  }

  /// Negative in the lanes of a block that hold one of the first `used` corners.
  KILN_INLINE static Quad spare_lanes(int block, int used) {
    return Quad{0.5F, 1.5F, 2.5F, 3.5F} + static_cast<float>(4 * block - used);
  }
};

/// The lines along an outline's edges, moved outward by about `slop`.
template <int max_blocks>
class EdgeLines {
 public:
  KILN_INLINE EdgeLines(const Outline<max_blocks>& face, float slop) {
    const float turn = sign_of(face.normal.z);
    int b = 0;
    do {
      const QuadPoints edge = face.edges(b);
      const Quad x = edge.y * turn;
      const Quad y = edge.x * -turn;
      const Quad span = max(abs(x), abs(y));
      const Quad offset = x * face.corners[b].x + y * face.corners[b].y + span * slop;
      store_quad(x_ + 4 * b, x);
      store_quad(y_ + 4 * b, y);
      // Rounding decides which way a tiny edge runs.
      store_quad(offset_ + 4 * b, less_select(abs(slop), span, offset, far_away));
    } while (++b < face.blocks());
  }

  /// Positive outside the line.
  KILN_INLINE Quad beyond(int edge, const QuadPoints& p) const {
    return along(edge, p) - offset_[edge];
  }
  KILN_INLINE Quad along(int edge, const QuadPoints& v) const {
    return v.x * x_[edge] + v.y * y_[edge];
  }

 private:
  float x_[4 * max_blocks], y_[4 * max_blocks], offset_[4 * max_blocks];
};

template <int max_blocks>
class FaceOverlap {
 public:
  using Face = Outline<max_blocks>;

  /// `axes` are the contact's, in the frame in which points are wanted.
  KILN_INLINE FaceOverlap(const ContactFrame& frame, const Mat3f& axes, Candidates& out)
      : frame_(frame), axes_(axes), out_(out) {}

  /// `reference` must be a polygon that is not too steep; `incident` may be a segment.
  KILN_INLINE void add(const Face& reference, const Face& incident) {
    add_clipped_edges(reference, incident);
    add_covered_corners(reference, incident);
  }

  /// Adds those of one side's `points` that lie over the other's `face`.
  KILN_INLINE void add_covered_corners(const Face& points, const Face& face) {
    if (!(abs(face.normal.z) > 0.05F)) return;
    const EdgeLines<max_blocks> lines(face, -0.5F * frame_.slop);
    for (int b = 0; b < points.blocks(); ++b) {
      Quad outside = Face::spare_lanes(b, points.count);
      for (int e = 0; e < edge_count(face); ++e) {
        outside = max(lines.beyond(e, points.corners[b]), outside);
      }
      if (less_bits(outside, 0.0F) != 0) add_points(points.corners[b], face, outside);
    }
  }

 private:
  KILN_INLINE static int edge_count(const Face& face) { return max_blocks == 1 ? 4 : face.count; }

  KILN_INLINE void add_clipped_edges(const Face& reference, const Face& incident) {
    const EdgeLines<max_blocks> lines(reference, frame_.slop);
    const bool segment = incident.count == 2;
    for (int b = 0; b < incident.blocks(); ++b) {
      const QuadPoints& start = incident.corners[b];
      const QuadPoints edge = incident.edges(b);
      Quad enter = 0.0F;
      Quad leave = 1.0F;
      for (int e = 0; e < edge_count(reference); ++e) {
        // The tiny term makes a parallel edge leave at once if it is outside, and else never.
        const Quad rate = lines.along(e, edge) + 1e-36F;
        const Quad crossing = (0.0F - lines.beyond(e, start)) / rate;
        enter = max(less_select(rate, 0.0F, crossing, 0.0F), enter);
        leave = min(less_select(rate, 0.0F, 1.0F, crossing), leave);
      }
      const Quad missed = max(enter - leave, Face::spare_lanes(b, segment ? 1 : incident.count));
      // An edge that runs to its end leaves that corner to the next edge.
      const Quad unneeded = segment ? missed : max(missed, leave - 1.0F);
      add_points(start + edge * min(enter, 1.0F), reference, missed);
      add_points(start + edge * max(leave, 0.0F), reference, unneeded);
    }
  }

  /// Adds the lanes in which `unwanted` is negative, of points on the face opposite `other`.
  KILN_INLINE void add_points(const QuadPoints& p, const Face& other, Quad unwanted) {
    const Quad there = other.height_at(p);
    const bool other_is_a = other.normal.z > 0;
    const Quad on_b = other_is_a ? p.z : there;
    const Quad distance = max(on_b - (other_is_a ? there : p.z), frame_.least);
    const QuadPoints positions =
        spread(axes_.x) * p.x + spread(axes_.y) * p.y + spread(axes_.z) * (on_b - frame_.margin_b);
    out_.add(positions, less_select(unwanted, 0.0F, distance - frame_.margins, far_away),
             frame_.max_distance);
  }

  const ContactFrame& frame_;
  const Mat3f& axes_;
  Candidates& out_;
};

}  // namespace kiln::collide

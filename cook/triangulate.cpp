// Ear clipping, after each hole is joined to the loop around it by a bridge of two opposite edges.
// Eberly 2002, "Triangulation by Ear Clipping".
#include "cook/triangulate.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "cook/boxes.h"
#include "core/bounds.h"

namespace kiln {
namespace {

struct RingCorner {
  double x, y;
  std::int32_t vertex;
  int previous, next;
  bool clipped = false;
};

/// Twice the signed area.
double ring_turn(const RingCorner& a, const RingCorner& b, const RingCorner& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Within a factor of 1.5 of the distance, which is enough for tolerances.
double ring_distance(const RingCorner& a, const RingCorner& b) {
  return abs(a.x - b.x) + abs(a.y - b.y);
}

class EarClipper {
 public:
  EarClipper(std::span<const Vec3d> vertices, std::span<const Loop> loops,
             std::vector<Triangle>& triangles)
      : vertices_(vertices), triangles_(triangles) {
    choose_projection(loops);
    for (const Loop& loop : loops) {
      if (loop.size() >= 3) add_ring(loop);
    }
  }

  void run() {
    // From the right, so that a bridge never has to cross a hole that is still loose.
    std::ranges::sort(holes_, [&](int a, int b) {
      return std::pair{corners_[a].x, a} > std::pair{corners_[b].x, b};
    });
    for (const int hole : holes_) {
      if (const auto target = bridge_target(hole)) {
        bridge(*target, hole);
      } else {
        rings_.push_back(hole);
      }
    }
    for (const int ring : rings_) clip_ring(ring);
  }

 private:
  /// Drops the normal's longest axis, so that coordinates stay exact.
  void choose_projection(std::span<const Loop> loops) {
    Vec3d normal{};
    Boundsd box = Boundsd::empty();
    std::size_t count = 0;
    for (const Loop& loop : loops) {
      count += loop.size() + 2;
      for (std::size_t i = 0; i < loop.size(); ++i) {
        const Vec3d& origin = vertices_[loop[0]];
        box = merged(box, vertices_[loop[i]]);
        if (i > 1) normal += cross(vertices_[loop[i - 1]] - origin, vertices_[loop[i]] - origin);
      }
    }
    corners_.reserve(count);
    int axis = abs(normal.x) > abs(normal.y) ? 0 : 1;
    if (abs(normal.z) >= abs(normal[axis])) axis = 2;
    x_axis_ = (axis + 1) % 3;
    y_axis_ = (axis + 2) % 3;
    if (normal[axis] < 0) std::swap(x_axis_, y_axis_);
    const double size = max_component(box.size());
    fine_ = 1e-14 * max(size, farthest_coordinate(box));
    coarse_ = max(1e-6 * size, fine_);
  }

  void add_ring(const Loop& loop) {
    const int first = static_cast<int>(corners_.size());
    const int count = static_cast<int>(loop.size());
    for (int i = 0; i < count; ++i) {
      const Vec3d& p = vertices_[loop[i]];
      corners_.push_back({p[x_axis_], p[y_axis_], loop[i], first + (i + count - 1) % count,
                          first + (i + 1) % count});
    }
    // A repeated point would hide which way the ring turns there.
    int left = count;
    int rightmost = -1;
    double area = 0;
    double perimeter = 0;
    for (int i = first; i < first + count; ++i) {
      const double step = ring_distance(corners_[i], next(i));
      area += ring_turn(corners_[first], corners_[i], next(i));
      perimeter += step;
      if (left > 3 && step <= fine_) {
        clip(i);
        --left;
      } else if (rightmost < 0 || corners_[i].x > corners_[rightmost].x) {
        rightmost = i;
      }
    }
    (area < -fine_ * perimeter ? holes_ : rings_).push_back(rightmost);
  }

  const RingCorner& next(int corner) const { return corners_[corners_[corner].next]; }
  const RingCorner& previous(int corner) const { return corners_[corners_[corner].previous]; }

  template <class Visit>
  void walk(int ring, Visit visit) const {
    for (int corner = corners_[ring].next; corner != ring; corner = corners_[corner].next) {
      visit(corner);
    }
    visit(ring);
  }

  /// Whether the direction from `corner` to `point` leads into the polygon.
  bool opens_towards(int corner, const RingCorner& point) const {
    const RingCorner& at = corners_[corner];
    const bool after = ring_turn(at, next(corner), point) >= 0;
    const bool before = ring_turn(previous(corner), at, point) >= 0;
    return ring_turn(previous(corner), at, next(corner)) > 0 ? after && before : after || before;
  }

  /// A corner of the surrounding ring that the hole's rightmost corner can see.
  std::optional<int> bridge_target(int hole) const {
    const RingCorner& from = corners_[hole];
    RingCorner hit = from;
    hit.x = std::numeric_limits<double>::infinity();
    int end = -1;
    for (const int ring : rings_) {
      walk(ring, [&](int corner) {
        const RingCorner& a = corners_[corner];
        const RingCorner& b = next(corner);
        if (a.y > from.y || b.y < from.y || a.y == b.y) return;
        const double x = a.x + (from.y - a.y) * (b.x - a.x) / (b.y - a.y);
        if (x < from.x - fine_ || x >= hit.x) return;
        hit.x = x;
        const bool to_a = a.y == from.y || (b.y != from.y && a.x > b.x);
        end = to_a ? corner : a.next;
      });
    }
    if (end < 0) return std::nullopt;
    return hit.x <= from.x + fine_ ? end : first_in_view(from, hit, end);
  }

  /// Of the corners in the triangle (from, hit, end), the one nearest in angle to the ray.
  int first_in_view(const RingCorner& from, const RingCorner& hit, int end) const {
    const RingCorner& far = corners_[end];
    const double side = far.y >= from.y ? 1 : -1;
    int best = end;
    std::pair best_rank{std::numeric_limits<double>::infinity(), 0.0};
    walk(end, [&](int corner) {
      const RingCorner& p = corners_[corner];
      if (p.x <= from.x || p.x > max(hit.x, far.x) || side * (p.y - from.y) < 0) return;
      const bool inside = side * ring_turn(hit, far, p) >= 0 && side * ring_turn(far, from, p) >= 0;
      if (!(inside || ring_distance(p, far) == 0) || !opens_towards(corner, from)) return;
      const std::pair rank{abs(p.y - from.y) / (p.x - from.x), p.x};
      if (rank < best_rank) {
        best_rank = rank;
        best = corner;
      }
    });
    return best;
  }

  void link(int from, int to) {
    corners_[from].next = to;
    corners_[to].previous = from;
  }

  void bridge(int outer, int hole) {
    const RingCorner outer_copy = corners_[outer];
    const RingCorner hole_copy = corners_[hole];
    const int first_copy = static_cast<int>(corners_.size());
    corners_.push_back(hole_copy);
    corners_.push_back(outer_copy);
    link(outer, hole);
    link(hole_copy.previous, first_copy);
    link(first_copy, first_copy + 1);
    link(first_copy + 1, outer_copy.next);
  }

  void clip(int corner) {
    RingCorner& tip = corners_[corner];
    triangles_.push_back({previous(corner).vertex, tip.vertex, next(corner).vertex});
    link(tip.previous, tip.next);
    tip.clipped = true;
  }

  /// Whether the corner is convex by `margin`, with no other corner that near its triangle.
  bool is_ear(int corner, double margin) const {
    const RingCorner& a = previous(corner);
    const RingCorner& b = corners_[corner];
    const RingCorner& c = next(corner);
    const double ab = margin * ring_distance(a, b);
    const double bc = margin * ring_distance(b, c);
    const double ca = margin * ring_distance(c, a);
    if (ring_turn(a, b, c) <= max(max(ab, bc), ca)) return false;

    const auto in_wedge = [&](const RingCorner& p) {
      return ring_turn(a, b, p) >= -ab && ring_turn(b, c, p) >= -bc;
    };
    const double right = max(max(a.x, b.x), c.x) + margin;
    const double bottom = min(min(a.y, b.y), c.y) - margin;
    const double top = max(max(a.y, b.y), c.y) + margin;
    auto other = std::ranges::lower_bound(by_x_, std::pair{min(min(a.x, b.x), c.x) - margin, 0});
    for (; other != by_x_.end() && other->first <= right; ++other) {
      const RingCorner& p = corners_[other->second];
      if (p.clipped || p.y < bottom || p.y > top || &p == &b) continue;
      if (ring_distance(p, a) <= fine_ || ring_distance(p, c) <= fine_) continue;
      if (ring_distance(p, b) <= fine_) {
        // The ring touches itself at the tip, which matters only if it does so from within the ear.
        if (in_wedge(corners_[p.previous]) && in_wedge(corners_[p.next])) return false;
      } else if (in_wedge(p) && ring_turn(c, a, p) >= -ca) {
        return false;
      }
    }
    return true;
  }

  /// Whether the ring doubles back on itself here. Such a tip covers nothing.
  bool is_spike(int corner) const {
    const RingCorner& a = previous(corner);
    const RingCorner& b = corners_[corner];
    const RingCorner& c = next(corner);
    return a.vertex != c.vertex &&
           abs(ring_turn(a, b, c)) <= fine_ * (ring_distance(a, b) + ring_distance(b, c)) &&
           (a.x - b.x) * (c.x - b.x) + (a.y - b.y) * (c.y - b.y) >= 0;
  }

  /// The next corner to clip: a clear ear, else a thin one, else whichever does least harm.
  int choose_tip(int start) const {
    for (const double margin : {coarse_, fine_}) {
      int corner = start;
      do {
        if (is_spike(corner) || is_ear(corner, margin)) return corner;
        corner = corners_[corner].next;
      } while (corner != start);
    }
    int best = start;
    double least = std::numeric_limits<double>::infinity();
    walk(start, [&](int corner) {
      const double area = abs(ring_turn(previous(corner), corners_[corner], next(corner)));
      if (area < least && previous(corner).vertex != next(corner).vertex) {
        least = area;
        best = corner;
      }
    });
    return best;
  }

  void clip_ring(int ring) {
    by_x_.clear();
    walk(ring, [&](int corner) { by_x_.emplace_back(corners_[corner].x, corner); });
    std::ranges::sort(by_x_);
    int corner = ring;
    for (std::size_t left = by_x_.size(); left > 3; --left) {
      const int tip = choose_tip(corner);
      clip(tip);
      corner = next(tip).next;  // Skipping a corner avoids fans of slivers.
      if (2 * left < by_x_.size()) {
        std::erase_if(by_x_, [&](const auto& entry) { return corners_[entry.second].clipped; });
      }
    }
    clip(corner);
  }

  std::span<const Vec3d> vertices_;
  std::vector<Triangle>& triangles_;
  int x_axis_ = 0;
  int y_axis_ = 1;
  double fine_ = 0;    ///< Above the rounding error of a coordinate.
  double coarse_ = 0;  ///< Above that of float32, so that a triangle survives being stored.
  std::vector<RingCorner> corners_;
  std::vector<int> rings_;  ///< One corner of each.
  std::vector<int> holes_;  ///< The rightmost corner of each.
  std::vector<std::pair<double, int>> by_x_;
};

}  // namespace

void triangulate(std::span<const Vec3d> vertices, std::span<const Loop> loops,
                 std::vector<Triangle>& triangles) {
  if (loops.size() == 1 && loops[0].size() == 3) {
    triangles.push_back({loops[0][0], loops[0][1], loops[0][2]});
    return;
  }
  EarClipper(vertices, loops, triangles).run();
}

}  // namespace kiln

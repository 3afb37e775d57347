// Contact reduction: choosing a manifold's few points from many.
#pragma once

#include "simulate/geometry/feature.h"
#include "simulate/geometry/manifold.h"

namespace kiln::collide {

inline constexpr int max_candidates = 5 * max_feature_points + 4;

struct Candidates {
  ManifoldPoint points[max_candidates];
  int count = 0;
  float deepest = far_away;  ///< The least separation of any point offered, kept or not [m].
  bool uneven = false;       ///< They are not all from one pair of flat faces.

  KILN_INLINE void add(const Vec3f& position, float separation, float max_distance) {
    store_quad(&points[count], {position.x, position.y, position.z, separation});
    count += int{separation <= max_distance};
    deepest = min(deepest, separation);
  }

  /// A lane that holds no point has the separation `far_away`.
  KILN_INLINE void add(const QuadPoints& positions, Quad separations, float max_distance) {
    const int near = less_bits(separations, far_away) & ~less_bits(max_distance, separations);
    Quad rows[4] = {positions.x, positions.y, positions.z, separations};
    transpose(rows);
    ManifoldPoint* next = points + count;
    store_quad(next, rows[0]);
    store_quad(next += near & 1, rows[1]);
    store_quad(next += near >> 1 & 1, rows[2]);
    store_quad(next += near >> 2 & 1, rows[3]);
    count = static_cast<int>(next - points) + (near >> 3);
    deepest = min(min_lane(separations)[0], deepest);
  }
};

/// Four of `count` points from `first` on; the last point fills what is missing.
KILN_INLINE Quad gather_points(const ManifoldPoint* points, int first, int count,
                               QuadPoints& positions) {
  Quad rows[4] = {load_quad(points + first), load_quad(points + min(first + 1, count - 1)),
                  load_quad(points + min(first + 2, count - 1)),
                  load_quad(points + min(first + 3, count - 1))};
  transpose(rows);
  positions = {rows[0], rows[1], rows[2]};
  return rows[3];
}

/// Points with weights, which halve at a height of `falloff` over those that touch. A slight lean
/// one way decides between points that are equally good, which rounding would do differently each
/// time.
class WeightedPoints {
 public:
  KILN_INLINE WeightedPoints(const ManifoldPoint* points, int count, float slop, float falloff)
      : blocks_((count + 3) / 4) {
    Quad separations[max_blocks];
    Quad low = far_away;
    Quad high = -far_away;
    Quad least = far_away;
    int b = 0;
    do {
      separations[b] = gather_points(points, 4 * b, count, positions_[b]);
      weights_[b] = dot(positions_[b], spread({0.83F, 0.47F, 0.29F}));
      low = min(low, weights_[b]);
      high = max(high, weights_[b]);
      least = min(least, separations[b]);
    } while (++b < blocks_);
    low = min_lane(low);
    const Quad touching = max(min_lane(least), 0.0F);
    const Quad scale = 1.0F / (max_lane(high) - low + slop);
    const auto weigh = [&](int block) {
      const Quad lean = (weights_[block] - low) * scale;
      const Quad height = max(separations[block] - touching, 0.0F) * (1 / falloff);
      weights_[block] = (1.0F + 0.01F * lean) / (1.0F + height * height);
      return 0.1F * slop * lean - separations[block];
    };
    HighestScore depth(weigh(0));
    for (b = 1; b < blocks_; ++b) depth.add(weigh(b));
    deepest_ = min(depth.index(), count - 1);
  }

  /// The index of the deepest point, to within a tenth of the slop.
  KILN_INLINE int deepest() const { return deepest_; }

  /// The index with the highest weighted score among those above `floor`, or -1.
  template <class Score>
  KILN_INLINE int best(float floor, const Score& score) const {
    const auto weighted = [&](int block) {
      const Quad scores = score(positions_[block]);
      return less_select(floor, scores, scores * weights_[block], 0.0F);
    };
    HighestScore highest(weighted(0));
    for (int b = 1; b < blocks_; ++b) highest.add(weighted(b));
    return highest.score() > 0 ? highest.index() : -1;
  }

 private:
  static constexpr int max_blocks = max_candidates / 4;
  QuadPoints positions_[max_blocks];
  Quad weights_[max_blocks];
  int blocks_;
  int deepest_;
};

/// Points closer than this many times the slop count as one.
inline constexpr float distinct_slops = 4;

/// Takes the deepest point, and up to three more that span the largest area.
KILN_ROUTINE void reduce_points(const ManifoldPoint* points, int count, float slop, float falloff,
                                Manifold& manifold) {
  const WeightedPoints weighed(points, count, slop, falloff);
  manifold.count = 0;
  const auto take = [&](int index) {
    if (index >= 0) manifold.points[manifold.count++] = points[min(index, count - 1)];
    return index >= 0;
  };
  take(weighed.deepest());
  const Vec3f first = manifold.points[0].position;
  const QuadPoints origin = spread(first);
  const float apart = distinct_slops * slop;
  const auto remoteness = [&](const QuadPoints& p) { return length_squared(p - origin); };
  if (!take(weighed.best(apart * apart, remoteness))) return;

  const Vec3f second = manifold.points[1].position - first;
  const Vec3f across = cross(manifold.normal, second);
  const float least_area = apart * length(second);
  const auto breadth = [&](const QuadPoints& p) { return abs(dot(spread(across), p - origin)); };
  if (!take(weighed.best(least_area, breadth))) return;

  const Vec3f third = manifold.points[2].position - first;
  const float area = dot(across, third);
  const float sign = sign_of(area);
  const QuadPoints past_first = spread(across * -sign);
  const QuadPoints past_last = spread(cross(manifold.normal, third) * sign);
  take(weighed.best(least_area, [&](const QuadPoints& p) {
    const Quad a = dot(past_first, p - origin);
    const Quad b = dot(past_last, p - origin);
    return max(max(a, b), -abs(area) - a - b);
  }));
}

/// Takes all of at most four points.
KILN_INLINE void take_points(const ManifoldPoint* points, int count, Manifold& manifold) {
  manifold.count = count;
  for (int i = 0; i < max_manifold_points; ++i) {
    manifold.points[i] = points[max(min(i, count - 1), 0)];
  }
}

KILN_INLINE bool are_distinct(const ManifoldPoint* points, int count, float slop) {
  QuadPoints p;
  gather_points(points, 0, count, p);
  const QuadPoints next{shuffled<1, 2, 3, 0>(p.x), shuffled<1, 2, 3, 0>(p.y),
                        shuffled<1, 2, 3, 0>(p.z)};
  const QuadPoints opposite{shuffled<2, 3, 0, 1>(p.x), shuffled<2, 3, 0, 1>(p.y),
                            shuffled<2, 3, 0, 1>(p.z)};
  const float least = distinct_slops * slop * distinct_slops * slop;
  const int close_next =
      less_bits(length_squared(p - next), least) & (((1 << (count - 1)) - 1) | (count / 4 * 8));
  const int close_opposite =
      less_bits(length_squared(p - opposite), least) & ((1 << count) - 1) >> 2;
  return (close_next | close_opposite) == 0;
}

/// Fills the manifold, whose normal is set, from at most `max_candidates` points. The far corners
/// of a flat face may be about to land, so they count nearly in full. Of `uneven` points, one that
/// is passed over for a higher one would sink, and the shape would rock.
KILN_INLINE void choose_points(const ManifoldPoint* points, int count, bool uneven, float slop,
                               Manifold& manifold) {
  if (count == 0) {
    manifold.count = 0;
  } else if (count <= max_manifold_points && are_distinct(points, count, slop)) {
    take_points(points, count, manifold);
  } else {
    reduce_points(points, count, slop, (uneven ? 2.0F : 50.0F) * slop, manifold);
  }
}

KILN_INLINE void choose_points(const Candidates& candidates, float slop, Manifold& manifold) {
  choose_points(candidates.points, candidates.count, candidates.uneven, slop, manifold);
}

}  // namespace kiln::collide

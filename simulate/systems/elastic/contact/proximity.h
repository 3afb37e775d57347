// The distance between two features, and how far they may move in straight lines and stay apart.
#pragma once

#include "cook/triangle.h"

namespace kiln::elastic {

/// The corners of both sides, of which side A has the first `split`: a point and a triangle, a
/// point and a segment, or two segments.
struct Features {
  using Places = std::array<Vec3d, 4>;

  int split, count;
  Places safe, now;
};

struct Nearest {
  double weights[4];  ///< Positive on side A, and negative on side B.
  Vec3d normal;       ///< Towards A, or zero.
  double distance;
};

KILN_INLINE double share_along(const Vec3d& side, const Vec3d& offset) {
  return clamp(dot(side, offset) / (length_squared(side) + 1e-300), 0.0, 1.0);
}

KILN_INLINE Vec3d weighted(const Features& pair, const Features::Places& at,
                           const double* weights) {
  Vec3d sum{};
  for (int k = 1; k < pair.count; ++k) sum += (at[k] - at[0]) * weights[k];
  return sum;
}

inline Nearest nearest_of(const Features& pair, const Features::Places& at) {
  Nearest found;
  if (pair.split == 2) {
    const Vec3d a = at[1] - at[0];
    const Vec3d b = at[3] - at[2];
    const Vec3d offset = at[2] - at[0];
    const Vec3d normal = cross(a, b);
    const double first =
        clamp(dot(cross(offset, b), normal) / (length_squared(normal) + 1e-300), 0.0, 1.0);
    const double on_b = share_along(b, a * first - offset);
    const double on_a = share_along(a, offset + b * on_b);
    found = {{1 - on_a, on_a, on_b - 1, -on_b}};
  } else if (pair.count == 3) {
    const double along = share_along(at[2] - at[1], at[0] - at[1]);
    found = {{1, along - 1, -along, 0}};
  } else {
    const Vec3d in = nearest_weights({at[1], at[2], at[3]}, at[0]);
    found = {{1, -in.x, -in.y, -in.z}};
  }
  const Vec3d offset = weighted(pair, at, found.weights);
  found.distance = length(offset);
  found.normal = offset / (found.distance + 1e-300);
  return found;
}

/// Features nearer than this share of their reach have no side to keep to.
inline constexpr double coincident_share = 1e-3;

/// The gap that a pair keeps on its way from one that is safe [m].
KILN_INLINE double least_gap(double safe_gap, double reach) {
  if (safe_gap > 20 * coincident_share * reach) return min(0.3 * reach, 0.5 * safe_gap);
  return min(max(0.9 * safe_gap, 1.5 * coincident_share * reach), safe_gap);
}

/// The first share of the way from `safe` to `now` at which the plane with this normal no longer
/// has the sides `least` apart, from the share `from` on. It is 1 if there is none.
KILN_INLINE double separated_until(const Features& pair, const Vec3d& normal, double least,
                                   double from) {
  double first[4];
  double last[4];
  for (int k = 0; k < pair.count; ++k) {
    first[k] = dot(normal, pair.safe[k] - pair.safe[0]);
    last[k] = dot(normal, pair.now[k] - pair.now[0]);
  }
  double until = 1;
  for (int a = 0; a < pair.split; ++a) {
    for (int b = pair.split; b < pair.count; ++b) {
      const double start = first[a] - first[b];
      const double end = last[a] - last[b];
      if (end < least) until = min(until, start > end ? (start - least) / (start - end) : from);
    }
  }
  return max(until, from);
}

/// Conservative advancement by separating planes: Mirtich 1996, "Impulse-based Dynamic Simulation
/// of Rigid Body Systems". `found` goes in as at `safe`. Returns the share of the way that keeps
/// the sides `least` apart. If that is below 1, `found` is as there.
inline double advance(const Features& pair, double least, Nearest& found) {
  constexpr int most_iterations = 24;
  const double close_enough = least + 0.2 * (found.distance - least);
  double share = 0;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    share = separated_until(pair, found.normal, least, share);
    if (share == 1) break;
    Features::Places at;
    for (int k = 0; k < pair.count; ++k)
      at[k] = pair.safe[k] + (pair.now[k] - pair.safe[k]) * share;
    const double before = found.distance;
    found = nearest_of(pair, at);
    if (found.distance < min(close_enough, least + 0.2 * (before - least)) &&
        found.distance < 1.3 * least)
      break;
  }
  return share;
}

}  // namespace kiln::elastic

// The signed distance between two convex cores, starting from what the last call found.
#pragma once

#include "simulate/geometry/epa.h"
#include "simulate/geometry/gjk.h"

namespace kiln {

/// The warm start of GJK and EPA for a pair of convex shapes. All zeros is an empty cache.
struct PairCache {
  std::int16_t normal[3];  ///< In A's frame.
  std::uint8_t count;      ///< Points in the simplex; 0 when the normal alone is kept.
  std::uint8_t overlapping;
  std::uint8_t vertex_a[3];
  std::uint8_t vertex_b[3];
  std::uint16_t flat;  ///< Two faces lay on each other.
};
static_assert(sizeof(PairCache) == 16);

namespace collide {

KILN_INLINE PairCache cached_normal(const Vec3d& normal) {
  // Written so that NaN gives a number: converting it would be undefined.
  const auto pack = [](double x) { return static_cast<std::int16_t>(max(x, -1.0) * 32000); };
  return {{pack(normal.x), pack(normal.y), pack(normal.z)}};
}

KILN_INLINE PairCache cached_simplex(const CorePair& pair, const Simplex& simplex, const Gap& gap) {
  PairCache cache = cached_normal(gap.normal);
  cache.overlapping = gap.distance < 0 ? 1 : 0;
  if (pair.curved()) return cache;
  cache.count = static_cast<std::uint8_t>(simplex.count);
  for (int i = 0; i < simplex.count; ++i) {
    cache.vertex_a[i] = simplex.points[i].vertex_a;
    cache.vertex_b[i] = simplex.points[i].vertex_b;
  }
  return cache;
}

/// The cached normal, or else the line of centres.
KILN_INLINE Vec3d first_normal(const CorePair& pair, const PairCache& cache) {
  Vec3d normal = to_double(Vec3<int>{cache.normal[0], cache.normal[1], cache.normal[2]});
  if (normal == Vec3d{}) {
    normal = pair.position + pair.rotation * to_double(pair.b.center) - to_double(pair.a.center);
  }
  return length_squared(normal) > 1e-40 ? normalized(normal) : Vec3d{0, 0, 1};
}

KILN_INLINE void restore_simplex(const CorePair& pair, const PairCache& cache, Simplex& simplex) {
  simplex.count = 0;
  for (int i = 0; i < cache.count; ++i) {
    const int a = cache.vertex_a[i];
    const int b = cache.vertex_b[i];
    if (a >= pair.a.vertex_count || b >= pair.b.vertex_count) return;  // Another pair's cache.
    simplex.add(difference_point(pair, to_double(core_vertex(pair.a, a)),
                                 to_double(core_vertex(pair.b, b)), a, b));
  }
}

/// If the simplex is a triangle straight over or under the origin, sets its weights, and turns
/// `normal` into its own.
KILN_INLINE bool faces_origin(Simplex& simplex, Vec3d& normal) {
  if (simplex.count != 3) return false;
  const Vec3d& a = simplex.points[0].offset;
  const Vec3d& b = simplex.points[1].offset;
  const Vec3d& c = simplex.points[2].offset;
  const Vec3d area = cross(b - a, c - a);
  const Vec3d w = projection_weights(a, b, c, area);
  if (!(min_component(w) >= 0 && length_squared(area) > 0)) return false;
  simplex.weights[0] = w.x;
  simplex.weights[1] = w.y;
  simplex.weights[2] = w.z;
  normal = area * ((dot(area, normal) < 0 ? -1 : 1) / length(area));
  return true;
}

/// Follows an overlap from a good guess of its normal to the nearest local minimum of depth. Each
/// round lifts B just clear along the normal and takes the direction of the closest points, which
/// cannot be deeper. Returns false if the cores part, the depth passes `max_depth` or polyhedra do
/// not settle.
KILN_ROUTINE bool follow_overlap(const CorePair& pair, Vec3d normal, double max_depth,
                                 int max_rounds, Simplex& simplex, Gap& gap) {
  const double tolerance = pair.tolerance();
  bool settled = false;
  for (int round = 0; round <= max_rounds; ++round) {
    const bool facing = !settled && !pair.curved() && faces_origin(simplex, normal);
    const DifferencePoint lowest = lowest_point(pair, normal);
    const double distance = dot(normal, lowest.offset);
    if (simplex.count == 0) simplex.add(lowest);
    if (!(distance > -max_depth)) return false;
    if (settled || (facing && dot(normal, simplex.points[0].offset) - distance <= tolerance)) {
      gap = {normal, distance, simplex.nearest_on_b(), lowest.vertex_a, lowest.vertex_b};
      return true;
    }
    if (distance >= 0) return false;

    const Vec3d lift = normal * (1000 * tolerance - distance);
    const CorePair lifted{pair.a, pair.b, pair.rotation, pair.position + lift};
    for (int i = 0; i < simplex.count; ++i) simplex.points[i].offset += lift;
    Gap apart;
    const Proximity proximity = run_gjk(lifted, 1e300, simplex, apart);
    simplex.count = min(simplex.count, 3);
    for (int i = 0; i < simplex.count; ++i) simplex.points[i].offset -= lift;
    if (proximity != Proximity::within) return false;
    const bool steady = dot(apart.normal, normal) > 1 - 1e-7;
    settled = pair.curved() ? steady || round + 1 == max_rounds : steady && simplex.count < 3;
    normal = apart.normal;
  }
  return false;
}

/// Returns false if the cores are more than `limit` apart; then only the gap's normal and a lower
/// bound of its distance are set. With an empty cache an overlap's normal is the shallowest of all;
/// otherwise it may be the shallowest near the last one.
KILN_ROUTINE bool find_gap(const CorePair& pair, double limit, PairCache& cache, Gap& gap) {
  Simplex simplex;
  restore_simplex(pair, cache, simplex);
  const Vec3d guess = first_normal(pair, cache);
  const bool followed = cache.overlapping != 0 &&
                        follow_overlap(pair, guess, 0.25 * pair.thickness(), 3, simplex, gap);
  if (!followed) {
    if (simplex.count == 0) {
      simplex.add(lowest_point(pair, guess));
      gap.normal = guess;
      gap.distance = dot(guess, simplex.points[0].offset);
      if (gap.distance > limit) return false;
    }
    const Proximity proximity = run_gjk(pair, max(limit, 0.0), simplex, gap);
    if (proximity == Proximity::beyond) {
      cache = cached_normal(gap.normal);
      return false;
    }
    if (proximity == Proximity::overlapping && !run_epa(pair, guess, simplex, gap)) {
      follow_overlap(pair, gap.normal, 1e300, 24, simplex, gap);
    }
  }
  cache = cached_simplex(pair, simplex, gap);
  return gap.distance <= limit;
}

}  // namespace collide
}  // namespace kiln

// A convex core that is known only by its support function.
#include "simulate/collide/feature.h"
#include "simulate/plugin/convert.h"
#include "simulate/plugin/custom_shape.h"

namespace kiln::collide {
namespace {

/// Tilting a direction this much [rad] moves the support of a ball by a tenth of its radius, and
/// that of a flat face or a straight edge to its end.
constexpr float feature_tilt = 0.1F;
/// So a feature is long or wide if it is more than this share of the inner radius.
constexpr float least_feature_share = 0.3F;

Vec3f support_along(const ConvexCore& core, const Vec3f& d) {
  return to_float(supported_point(core, to_double(d)));
}

/// Counter-clockwise about `d`, and off the axes so that a box's corners do not tie.
Polygon support_ring(const ConvexCore& core, const Vec3f& d) {
  constexpr float near = 0.9238795F * feature_tilt;
  constexpr float far = 0.3826834F * feature_tilt;
  Vec3f u = perpendicular(d);
  Polygon ring{.count = 0};
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Vec3f v = cross(d, u);
    ring.points[ring.count++] = support_along(core, d + u * near + v * far);
    ring.points[ring.count++] = support_along(core, d + u * far + v * near);
    u = v;
  }
  return ring;
}

Vec3f longest_chord(const Polygon& ring) {
  Vec3f longest{};
  for (int i = 0; i < ring.count; ++i) {
    for (int j = 0; j < i; ++j) {
      const Vec3f chord = ring.points[i] - ring.points[j];
      if (length_squared(chord) > length_squared(longest)) longest = chord;
    }
  }
  return longest;
}

/// Returns false if the ring's distinct points are no polygon that faces `d`.
bool take_face(const Polygon& ring, const Vec3f& d, float span, Feature& face) {
  face.count = 0;
  for (int i = 0; i < ring.count; ++i) {
    const auto is_near = [&](int k) { return length(ring.points[i] - face.points[k]) < span / 50; };
    if (face.count == 0 || !(is_near(face.count - 1) || is_near(0))) {
      face.points[face.count++] = ring.points[i];
    }
  }
  Vec3f area{};
  for (int i = 2; i < face.count; ++i) {
    area += cross(face.points[i - 1] - face.points[0], face.points[i] - face.points[0]);
  }
  if (!(dot(area, d) > 0)) return false;
  face.normal = normalized(area);
  return true;
}

/// Ends found with a tilt that is not quite along the edge lie beside it, where they would brake a
/// rolling shape. Each round aims along the last one's, and cuts that error about tenfold.
/// `side` lies across the edge; returns the better one.
Vec3f take_edge(const ConvexCore& core, const Vec3f& d, Vec3f side, Feature& edge) {
  constexpr int rounds = 6;
  edge.count = 2;
  for (int round = 0; round < rounds; ++round) {
    const Vec3f along = cross(side, d) * feature_tilt;
    edge.points[0] = support_along(core, d - along);
    edge.points[1] = support_along(core, d + along);
    const Vec3f across = cross(d, edge.points[1] - edge.points[0]);
    if (!(length_squared(across) > 0)) break;
    side = normalized(across);
  }
  return side;
}

}  // namespace

void look_up_supported(const GeometryView& view, std::int32_t index, ConvexCore& core) {
  const CustomShape& shape = *view.customs[index];
  core.center = scaled(to_float(shape.mass.center), core.size);
  core.inner_radius = shape.inner_radius * min_component(abs(core.size));
  core.outer_radius = shape.outer_radius * max_component(abs(core.size));
  core.supported = shape.convex.get();
}

Vec3d supported_point(const ConvexCore& core, const Vec3d& d) {
  const Vec3d size = to_double(core.size);
  return scaled(from_public(core.supported->support(to_public(normalized(scaled(d, size))))), size);
}

void supported_feature(const ConvexCore& core, const Vec3f& d, Feature& feature) {
  const Vec3f top = support_along(core, d);
  const Polygon ring = support_ring(core, d);
  const Vec3f chord = longest_chord(ring);
  const float least = least_feature_share * core.inner_radius;
  const Vec3f across = cross(d, chord);
  if (!(length(across) > least)) {
    feature.points[0] = top;
    feature.count = 1;
    return;
  }
  const Vec3f side = take_edge(core, d, normalized(across), feature);
  float low = far_away;
  float high = -far_away;
  for (int i = 0; i < ring.count; ++i) {
    low = min(low, dot(side, ring.points[i]));
    high = max(high, dot(side, ring.points[i]));
  }
  if (Feature face = feature; high - low > least && take_face(ring, d, length(chord), face))
    feature = face;
  // A gently curved side bulges past the points that tilting found.
  float reach = -far_away;
  for (int i = 0; i < feature.count; ++i) reach = max(reach, dot(feature.points[i], d));
  if (dot(top, d) - reach > 1e-4F * core.inner_radius) {
    feature.shoulder.points[feature.shoulder.count++] = top;
  }
}

}  // namespace kiln::collide

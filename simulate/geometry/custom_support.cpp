// A convex core that is known only by its support function.
//
// Tilting a direction moves the support of a curved side a little, and that of a flat face or a
// straight edge to its end. So a feature is flat if it keeps its size as the tilt shrinks.
#include "simulate/geometry/custom_shape.h"
#include "simulate/geometry/feature.h"
#include "simulate/geometry/public_values.h"

namespace kiln::collide {
namespace {

/// Each round looks about the normal that the one before found [rad]. The last leaves the points
/// of a rounded rim within 1e-5 of its radius of the face.
constexpr float feature_tilts[] = {0.1F, 0.02F, 0.004F};
/// A feature is longer than this share of the inner radius. The first tilt spans 0.2 on a ball.
constexpr float least_feature_share = 0.3F;

Vec3f support_along(const ConvexCore& core, const Vec3f& d) {
  return to_float(supported_point(core, to_double(d)));
}

/// Counter-clockwise about `d`, and off the axes so that a box's corners do not tie.
Polygon support_ring(const ConvexCore& core, const Vec3f& d, float tilt) {
  const float near = 0.9238795F * tilt;
  const float far = 0.3826834F * tilt;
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

/// Drops the points that repeat, and returns twice the ring's area along its normal.
Vec3f thin_ring(Polygon& ring, float least_apart) {
  int kept = 1;
  for (int i = 1; i < ring.count; ++i) {
    const auto is_near = [&](int k) {
      return length(ring.points[i] - ring.points[k]) < least_apart;
    };
    if (!is_near(kept - 1) && !is_near(0)) ring.points[kept++] = ring.points[i];
  }
  ring.count = kept;
  Vec3f area{};
  for (int i = 2; i < ring.count; ++i) {
    area += cross(ring.points[i - 1] - ring.points[0], ring.points[i] - ring.points[0]);
  }
  return area;
}

bool find_face(const ConvexCore& core, const Vec3f& d, float least, Feature& face) {
  Vec3f normal = d;
  Polygon ring;
  for (const float tilt : feature_tilts) {
    ring = support_ring(core, normal, tilt);
    const float span = length(longest_chord(ring));
    const Vec3f area = thin_ring(ring, span / 20);
    if (!(span > least && dot(area, d) > 0.25F * least * span)) return false;
    normal = normalized(area);
  }
  static_cast<Polygon&>(face) = ring;
  face.normal = normal;
  return true;
}

/// An end that lay even slightly beside the edge would brake a rolling shape, so each tilt is
/// tried twice.
bool find_edge(const ConvexCore& core, const Vec3f& d, float least, Feature& edge) {
  Vec3f chord = longest_chord(support_ring(core, d, feature_tilts[0]));
  for (int round = 0; round < 2 * std::ssize(feature_tilts); ++round) {
    if (!(length(cross(d, chord)) > least)) return false;
    const Vec3f along = normalized(chord);
    const Vec3f out = d - along * dot(along, d);
    edge.points[0] = support_along(core, out - along * feature_tilts[round / 2]);
    edge.points[1] = support_along(core, out + along * feature_tilts[round / 2]);
    chord = edge.points[1] - edge.points[0];
  }
  edge.count = 2;
  return length(chord) > least;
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
  const float least = least_feature_share * core.inner_radius;
  if (!find_face(core, d, least, feature) && !find_edge(core, d, least, feature)) {
    feature.points[0] = top;
    feature.count = 1;
    return;
  }
  // A tilted feature touches with its rim, which may be rounded or lie between its points.
  float reach = -far_away;
  for (int i = 0; i < feature.count; ++i) reach = max(reach, dot(feature.points[i], d));
  if (dot(top, d) - reach > 1e-4F * core.inner_radius) {
    feature.near_support.points[feature.near_support.count++] = top;
  }
}

}  // namespace kiln::collide

// Finds the planes of rigid bodies that lie near each point and triangle of a deformable. A feeler
// looks again only when it, or what is near it, may have moved enough to matter.
#include "simulate/collide/feature.h"
#include "simulate/collide/queries.h"
#include "simulate/collide/tree.h"
#include "simulate/deformable/nearest.h"
#include "simulate/deformable/stages.h"
#include "simulate/deformable/walls.h"

namespace kiln {
namespace {

struct Sighting {
  float separation;
  std::int32_t collider, piece;
  Vec3f normal, weights;
};

/// The nearest sightings, in an order that does not depend on how they came.
struct Sightings {
  static constexpr int capacity = 8;
  Sighting all[capacity];
  int count = 0;

  KILN_INLINE void add(const Sighting& added) {
    const auto is_before = [&](const Sighting& other) {
      if (added.separation != other.separation) return added.separation < other.separation;
      return added.collider != other.collider ? added.collider < other.collider
                                              : added.piece < other.piece;
    };
    int at = count < capacity ? count++ : capacity;
    for (; at > 0 && is_before(all[at - 1]); --at) {
      if (at < capacity) all[at] = all[at - 1];
    }
    if (at < capacity) all[at] = added;
  }

  /// Drops each that lies on or behind the plane of a nearer one, as across a seam in a floor.
  KILN_INLINE void drop_hidden(float slop) {
    int kept = 0;
    for (int i = 0; i < count; ++i) {
      bool hidden = false;
      for (int k = 0; k < kept; ++k) {
        const float facing = dot(all[i].normal, all[k].normal);
        const bool same_place = length_squared(all[i].weights - all[k].weights) < 0.02F;
        hidden = hidden || (same_place && facing > 0.3F &&
                            all[i].separation * facing > all[k].separation - slop);
      }
      if (!hidden) all[kept++] = all[i];
    }
    count = kept;
  }
};

/// A feeler in the frame of one collider's shape.
struct FeelerInShape {
  Vec3f corners[3];
  bool is_triangle;
  float reach;  ///< It falls to how far the feeler may go before something unseen matters.

  KILN_INLINE Vec3f weights_near(const Vec3f& point) const {
    if (!is_triangle) return {1, 0, 0};
    return nearest_in_triangle(corners[1] - corners[0], corners[2] - corners[0],
                               point - corners[0]);
  }
  KILN_INLINE Vec3f at(const Vec3f& weights) const {
    if (!is_triangle) return corners[0];
    return corners[0] + (corners[1] - corners[0]) * weights.y +
           (corners[2] - corners[0]) * weights.z;
  }
  KILN_INLINE Sighting seen_from(const Vec3f& point, float radius) const {
    const Vec3f weights = weights_near(point);
    const Vec3f offset = at(weights) - point;
    const float distance = length(offset);
    return {distance - radius, 0, 0, distance > 0 ? offset / distance : Vec3f{0, 0, 1}, weights};
  }
};

KILN_INLINE Sighting sight_box(const Shape& box, const FeelerInShape& feeler) {
  const Vec3f point = feeler.corners[0];
  const Vec3f outside = abs(point) - box.size;
  if (max_component(outside) > 0) {
    return feeler.seen_from(min(max(point, -box.size), box.size), box.margin);
  }
  const int axis = collide::largest_axis(outside);
  Vec3f normal{};
  normal[axis] = point[axis] < 0 ? -1 : 1;
  return {outside[axis] - box.margin, 0, 0, normal, {1, 0, 0}};
}

/// How far a triangle lies within the outline of one face of a box, where its corners suffice.
KILN_INLINE float room_over_face(const Shape& box, const FeelerInShape& feeler) {
  const Vec3f* corners = feeler.corners;
  const int axis = collide::largest_axis(abs(corners[0]) - box.size);
  Vec3f room = box.size - max(max(abs(corners[0]), abs(corners[1])), abs(corners[2]));
  room[axis] = collide::far_away;
  const bool one_side =
      corners[0][axis] * corners[1][axis] > 0 && corners[0][axis] * corners[2][axis] > 0;
  return one_side ? min_component(room) : 0;
}

KILN_ROUTINE bool sight_convex(const GeometryView& geometry, const Shape& shape,
                               const FeelerInShape& feeler, Sighting& sighting) {
  const Vec3f* corners = feeler.corners;
  const collide::ConvexCore fixed = collide::make_core(geometry, shape);
  const Vec3f sides[3] = {{}, corners[1] - corners[0], corners[2] - corners[0]};
  collide::ConvexCore own =
      feeler.is_triangle ? collide::triangle_core(sides) : collide::make_core(geometry, Shape{});
  own.inner_radius = fixed.inner_radius;
  Distance found;
  if (!collide::core_distance({fixed, own, Mat3d::identity(), to_double(corners[0])}, feeler.reach,
                              found)) {
    return false;
  }
  sighting = {found.separation, 0, 0, found.normal,
              feeler.weights_near(found.point + found.normal * found.separation)};
  return true;
}

/// A triangle that lies across an edge of a shape would rock on its one nearest point.
KILN_ROUTINE void sight_from_sides(const GeometryView& geometry, const Shape& shape,
                                   const FeelerInShape& triangle, Sightings& seen) {
  for (int k = 0; k < 3; ++k) {
    const int next = collide::next_corner(k);
    const Vec3f* corners = triangle.corners;
    Sighting sighting;
    if (!sight_convex(geometry, shape,
                      {{corners[k], corners[next], corners[next]}, true, triangle.reach},
                      sighting)) {
      continue;
    }
    const float first = sighting.weights.x;
    sighting.weights = {};
    sighting.weights[k] = first;
    sighting.weights[next] = 1 - first;
    sighting.piece = k + 1;
    seen.add(sighting);
  }
}

/// A point meets a mesh's triangles, from either side, and a triangle meets its vertices.
KILN_ROUTINE void sight_mesh(const GeometryView& geometry, const Shape& mesh,
                             const FeelerInShape& feeler, float slop, Sightings& seen) {
  Boundsf box = Boundsf::empty();
  for (const Vec3f& corner : feeler.corners) box = merged(box, corner);
  collide::for_triangles_in(
      geometry, mesh, inflated(box, feeler.reach), [&](const collide::PlacedTriangle& triangle) {
        const Vec3f* at = triangle.corners;
        const FeelerInShape other{{at[0], at[1], at[2]}, true};
        for (int k = 0; k < (feeler.is_triangle ? 3 : 1); ++k) {
          Sighting sighting = feeler.seen_from(
              feeler.is_triangle ? at[k] : other.at(other.weights_near(feeler.corners[0])), 0);
          if (!(sighting.separation <= feeler.reach)) continue;
          sighting.piece = triangle.links->source;
          seen.add(sighting);
          seen.drop_hidden(slop);
        }
        return true;
      });
}

/// Leaves sightings in the shape's frame.
KILN_INLINE void sight_shape(const GeometryView& geometry, const Shape& shape,
                             FeelerInShape& feeler, float slop, Sightings& seen) {
  if (shape.type == ShapeType::mesh) return sight_mesh(geometry, shape, feeler, slop, seen);
  const Vec3f point = feeler.corners[0];
  Sighting sighting;
  if (shape.type == ShapeType::plane) {
    if (feeler.is_triangle) return;
    sighting = {point.z, 0, 0, {0, 0, 1}, {1, 0, 0}};
  } else if (shape.type == ShapeType::sphere) {
    sighting = feeler.seen_from({}, shape.margin);
  } else if (shape.type == ShapeType::capsule && !feeler.is_triangle) {
    sighting = feeler.seen_from({0, 0, clamp(point.z, -shape.size.z, shape.size.z)}, shape.margin);
  } else if (shape.type == ShapeType::box && !feeler.is_triangle) {
    sighting = sight_box(shape, feeler);
  } else if (const float room = shape.type == ShapeType::box ? room_over_face(shape, feeler) : 0;
             room > 0.5F * feeler.reach) {
    feeler.reach = min(feeler.reach, room);
    return;
  } else if (!sight_convex(geometry, shape, feeler, sighting)) {
    return;
  } else if (feeler.is_triangle && sighting.separation < 0.6F * feeler.reach) {
    sight_from_sides(geometry, shape, feeler, seen);
  }
  if (sighting.separation <= feeler.reach) seen.add(sighting);
}

KILN_INLINE bool feels_collider(const EnvNodes& e, std::int32_t owner, const Collider& collider) {
  const DeformableParams& params = e.params(owner);
  return collider.column >= 0 && !collider.trigger && groups_meet(collider, params) &&
         !e.w.deformables.exempts(owner, collider.column);
}

KILN_INLINE Boundsf box_about(const Boundsf& box, float reach) {
  return inflated(box, reach + 4e-7F * max_component(abs(box.low) + abs(box.high)));
}

struct WallSearch {
  const EnvNodes& e;
  Primitive corners;
  Vec3d places[3];  ///< At the start of the sub-step.
  float reach, slop;
  float clearance;
  float near_speed = 0;
  Sightings seen;

  KILN_INLINE Vec3d body_center(std::int32_t slot) const {
    return e.w.bodies[slot].center + to_double(e.w.obstacles[slot].travel.linear);
  }

  KILN_HOST_DEVICE void look_at(std::int32_t index) {
    const Arrays& w = e.w;
    const Collider& collider = w.colliders[index];
    if (!feels_collider(e, corners.owner, collider)) return;
    const std::int32_t slot = carrier_slot(w, e.env, collider.column);
    const Obstacle& body = w.obstacles[slot];
    const Quatf orientation = body.orientation * collider.pose.orientation;
    const Vec3d origin =
        body_center(slot) +
        to_double(rotate(body.orientation, collider.pose.position - w.bodies[slot].local_center) -
                  rotate(orientation, collider.center));
    FeelerInShape feeler{{}, corners.points[1] >= 0, reach};
    for (int k = 0; k < 3; ++k) {
      feeler.corners[k] = k > 0 && !feeler.is_triangle
                              ? feeler.corners[0]
                              : to_float(unrotate(to_double(orientation), places[k] - origin));
    }
    const float arm = length(to_float(places[0] - body_center(slot))) + reach;
    near_speed = max(near_speed, length(body.step.linear) + length(body.step.angular) * arm);

    Sightings own;
    sight_shape(w.geometry, collider.shape, feeler, slop, own);
    clearance = min(clearance, feeler.reach);
    for (int i = 0; i < own.count; ++i) {
      Sighting& sighting = own.all[i];
      clearance = min(clearance, sighting.separation);
      // A corner has walls of its own.
      if (feeler.is_triangle && max_component(sighting.weights) > 0.99F) continue;
      sighting.collider = index;
      sighting.normal = rotate(orientation, sighting.normal);
      seen.add(sighting);
    }
  }

  KILN_INLINE Wall wall_of(const Sighting& sighting) const {
    const std::int32_t slot = carrier_slot(e.w, e.env, e.w.colliders[sighting.collider].column);
    const Vec3f across = to_float(places[1] - places[0]) * sighting.weights.y +
                         to_float(places[2] - places[0]) * sighting.weights.z;
    Wall wall{.normal = sighting.normal,
              .arm = to_float(places[0] - body_center(slot)) + across -
                     sighting.normal * sighting.separation,
              .weights = sighting.weights,
              .collider = sighting.collider,
              .slot = slot};
    wall.grip = wall_stencil(e, corners, wall).sum(e.w.node_travels) -
                moved_by(e.w.obstacles[slot].travel, wall.arm);
    wall.offset = sighting.separation - dot(wall.normal, wall.grip);
    return wall;
  }
};

KILN_ROUTINE void find_walls(const EnvNodes& e, const Primitive& corners, float move) {
  const Arrays& w = e.w;
  const float offset = feeler_offset(e, corners);
  const float tolerance = 0.25F * offset;
  const bool flows = is_particles(w.deformables.all[corners.owner].method);
  const float influence = max(offset, flows ? 0.5F * e.space().kernel_radius : 0) + move;
  const float reach = 2 * influence + 4 * move;
  WallSearch search{e, corners, {}, reach, 0.02F * offset, reach};
  Boundsf box = Boundsf::empty();
  for (int k = 0; k < 3; ++k) {
    const std::int32_t point = corners.points[k];
    search.places[k] =
        point < 0
            ? search.places[0]
            : e.origin(point) + to_double(collide::first_three(e.blend(w.node_travels, point)));
    box = merged(box, to_float(search.places[k]));
  }
  query_tree<NarrowLanes>(w, e.env, box_about(box, reach),
                          [&](std::int32_t collider) { search.look_at(collider); });
  search.seen.drop_hidden(search.slop);

  Feeler& feeler = e.feeler(e.index);
  feeler = {max(search.clearance - influence - search.near_speed, tolerance - move),
            search.near_speed / w.settings.h, 0};
  for (int i = 0; i < min(search.seen.count, max_walls); ++i) {
    if (search.seen.all[i].separation > influence + tolerance + search.near_speed) break;
    Wall& wall = e.wall(e.index, feeler.walls++) = search.wall_of(search.seen.all[i]);
    // Overlap would change the density of particles, so they are excused none.
    if (!flows) wall.excused = max(offset - search.seen.all[i].separation, 0.0F);
  }
}

KILN_HOST_DEVICE void sense_feeler(const Arrays& w, std::int32_t item) {
  const EnvNodes e(w, item, w.sizes.deformables.feelers());
  if (!e.running()) return;
  Feeler& feeler = w.feelers[item];
  if (w.counters[Counter::substep] == 0) feeler = {};
  if (e.index < e.n.points && !e.is_present(e.index)) return;
  const Primitive corners = feeler_corners(e, e.index);
  Quad most = 0.0F;
  for (const std::int32_t point : corners.points) {
    if (point < 0) break;
    most = max(most, abs(e.blend(w.node_velocities, point)));
  }
  const float move = length(collide::first_three(most)) * w.settings.h;
  feeler.budget -= move + feeler.near_speed * w.settings.h;
  if (feeler.budget <= 0) find_walls(e, corners, move);
}

/// Wakes the bodies that a point may reach in this step.
KILN_HOST_DEVICE void rouse_by_point(const Arrays& w, std::int32_t item) {
  const EnvNodes e(w, item, w.sizes.deformables.feelers());
  if (!e.running() || (e.index < e.n.points && w.deformables.exposed[e.index] == 0)) return;
  const Primitive corners = feeler_corners(e, e.index);
  Boundsf box = Boundsf::empty();
  float speed = 0;
  for (const std::int32_t point : corners.points) {
    if (point < 0) break;
    box = merged(box, to_float(e.origin(point)));
    e.for_nodes_of(point, 1, [&](std::int32_t node, float /*weight*/) {
      speed = max(speed, length(e.node(w.nodes, node).velocity));
    });
  }
  const auto dt = static_cast<float>(w.settings.dt);
  const float reach = (speed + length(w.envs[e.env].gravity) * dt) * 1.5F * dt +
                      2 * e.params(corners.owner).rest_offset;
  query_tree<NarrowLanes>(w, e.env, box_about(box, reach), [&](std::int32_t index) {
    if (!feels_collider(e, corners.owner, w.colliders[index])) return;
    const std::int32_t slot = carrier_slot(w, e.env, w.colliders[index].column);
    if (w.bodies[slot].type == BodyType::dynamic) atomic_set(w.nudged[slot], 1);
  });
}

KILN_HOST_DEVICE void rouse_by_attachment(const Arrays& w, std::int32_t item) {
  const EnvNodes e(w, item, w.sizes.deformables.attachments);
  const std::int32_t column = w.attachments[item].column;
  if (e.running() && column >= 0) atomic_set(w.nudged[carrier_slot(w, e.env, column)], 1);
}

}  // namespace

void rouse_near_bodies(Executor& run) {
  const Sizes& n = run.data().sizes;
  if (!has_deformables(run) || !run.data().settings.sleep || n.colliders == 0) return;
  run.for_each<rouse_by_point>(in_each_env(run, n.deformables.feelers()), Cost::light);
  run.for_each<rouse_by_attachment>(in_each_env(run, n.deformables.attachments), Cost::tiny);
}

void sense_walls(Executor& run) {
  const Sizes& n = run.data().sizes;
  if (n.colliders == 0) return;
  run.for_each<sense_feeler>(in_each_env(run, n.deformables.feelers()), Cost::tiny);
}

}  // namespace kiln

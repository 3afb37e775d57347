// Collision detection of deformables against rigid bodies. Each point and triangle caches the
// planes of nearby colliders, and queries the BVH again only when it, or a body near it, has moved
// by the cache's margin.
#include "simulate/engine/scene_query.h"
#include "simulate/geometry/feature.h"
#include "simulate/geometry/queries.h"
#include "simulate/systems/deformable/data/nearest.h"
#include "simulate/systems/deformable/stages/contact_planes.h"
#include "simulate/systems/deformable/stages/stages.h"

namespace kiln::deformable {
namespace {

/// The closest approach to one piece of a collider: a candidate for a contact plane.
struct Proximity {
  float separation;
  std::int32_t collider, piece;
  Vec3f normal, weights;
};

/// The nearest candidates, in an order that does not depend on the order of insertion.
struct Proximities {
  static constexpr int capacity = 8;
  Proximity all[capacity];
  int count = 0;

  KILN_INLINE void add(const Proximity& added) {
    const auto is_before = [&](const Proximity& other) {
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

/// A point or a triangle in the frame of one collider's shape.
struct LocalPrimitive {
  Vec3f corners[3];
  bool is_triangle;
  float
      reach;  ///< Search radius [m]. A query lowers it to the motion that its result is valid for.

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
  KILN_INLINE Proximity proximity_to(const Vec3f& point, float radius) const {
    const Vec3f weights = weights_near(point);
    const Vec3f offset = at(weights) - point;
    const float distance = length(offset);
    return {distance - radius, 0, 0, distance > 0 ? offset / distance : Vec3f{0, 0, 1}, weights};
  }
};

KILN_INLINE Proximity box_proximity(const Shape& box, const LocalPrimitive& primitive) {
  const Vec3f point = primitive.corners[0];
  const Vec3f outside = abs(point) - box.size;
  if (max_component(outside) > 0) {
    return primitive.proximity_to(min(max(point, -box.size), box.size), box.margin);
  }
  const int axis = collide::largest_axis(outside);
  Vec3f normal{};
  normal[axis] = point[axis] < 0 ? -1 : 1;
  return {outside[axis] - box.margin, 0, 0, normal, {1, 0, 0}};
}

/// How far a triangle lies within the outline of one face of a box, where its corners suffice.
KILN_INLINE float inset_over_face(const Shape& box, const LocalPrimitive& primitive) {
  const Vec3f* corners = primitive.corners;
  const int axis = collide::largest_axis(abs(corners[0]) - box.size);
  Vec3f inset = box.size - max(max(abs(corners[0]), abs(corners[1])), abs(corners[2]));
  inset[axis] = collide::far_away;
  const bool one_side =
      corners[0][axis] * corners[1][axis] > 0 && corners[0][axis] * corners[2][axis] > 0;
  return one_side ? min_component(inset) : 0;
}

KILN_ROUTINE bool convex_proximity(const GeometryView& geometry, const Shape& shape,
                                   const LocalPrimitive& primitive, Proximity& proximity) {
  const Vec3f* corners = primitive.corners;
  const collide::ConvexCore fixed = collide::make_core(geometry, shape);
  const Vec3f sides[3] = {{}, corners[1] - corners[0], corners[2] - corners[0]};
  collide::ConvexCore own =
      primitive.is_triangle ? collide::triangle_core(sides) : collide::make_core(geometry, Shape{});
  own.inner_radius = fixed.inner_radius;
  Distance found;
  if (!collide::core_distance({fixed, own, Mat3d::identity(), to_double(corners[0])},
                              primitive.reach, found)) {
    return false;
  }
  proximity = {found.separation, 0, 0, found.normal,
               primitive.weights_near(found.point + found.normal * found.separation)};
  return true;
}

/// A triangle that lies across an edge of a shape would rock on its one nearest point.
KILN_ROUTINE void add_edge_proximities(const GeometryView& geometry, const Shape& shape,
                                       const LocalPrimitive& triangle, Proximities& candidates) {
  for (int k = 0; k < 3; ++k) {
    const int next = collide::next_corner(k);
    const Vec3f* corners = triangle.corners;
    Proximity proximity;
    if (!convex_proximity(geometry, shape,
                          {{corners[k], corners[next], corners[next]}, true, triangle.reach},
                          proximity)) {
      continue;
    }
    const float first = proximity.weights.x;
    proximity.weights = {};
    proximity.weights[k] = first;
    proximity.weights[next] = 1 - first;
    proximity.piece = k + 1;
    candidates.add(proximity);
  }
}

/// A point meets a mesh's triangles, from either side, and a triangle meets its vertices.
KILN_ROUTINE void add_mesh_proximities(const GeometryView& geometry, const Shape& mesh,
                                       const LocalPrimitive& primitive, float slop,
                                       Proximities& candidates) {
  Boundsf box = Boundsf::empty();
  for (const Vec3f& corner : primitive.corners) box = merged(box, corner);
  collide::for_triangles_in(
      geometry, mesh, inflated(box, primitive.reach), [&](const collide::PlacedTriangle& triangle) {
        const Vec3f* at = triangle.corners;
        const LocalPrimitive other{{at[0], at[1], at[2]}, true};
        for (int k = 0; k < (primitive.is_triangle ? 3 : 1); ++k) {
          Proximity proximity = primitive.proximity_to(
              primitive.is_triangle ? at[k] : other.at(other.weights_near(primitive.corners[0])),
              0);
          if (!(proximity.separation <= primitive.reach)) continue;
          proximity.piece = triangle.links->source;
          candidates.add(proximity);
          candidates.drop_hidden(slop);
        }
        return true;
      });
}

/// The results are in the shape's frame.
KILN_INLINE void add_shape_proximities(const GeometryView& geometry, const Shape& shape,
                                       LocalPrimitive& primitive, float slop,
                                       Proximities& candidates) {
  if (shape.type == ShapeType::mesh)
    return add_mesh_proximities(geometry, shape, primitive, slop, candidates);
  const Vec3f point = primitive.corners[0];
  Proximity proximity;
  if (shape.type == ShapeType::plane) {
    if (primitive.is_triangle) return;
    proximity = {point.z, 0, 0, {0, 0, 1}, {1, 0, 0}};
  } else if (shape.type == ShapeType::sphere) {
    proximity = primitive.proximity_to({}, shape.margin);
  } else if (shape.type == ShapeType::capsule && !primitive.is_triangle) {
    proximity =
        primitive.proximity_to({0, 0, clamp(point.z, -shape.size.z, shape.size.z)}, shape.margin);
  } else if (shape.type == ShapeType::box && !primitive.is_triangle) {
    proximity = box_proximity(shape, primitive);
  } else if (const float inset =
                 shape.type == ShapeType::box ? inset_over_face(shape, primitive) : 0;
             inset > 0.5F * primitive.reach) {
    primitive.reach = min(primitive.reach, inset);
    return;
  } else if (!convex_proximity(geometry, shape, primitive, proximity)) {
    return;
  } else if (primitive.is_triangle && proximity.separation < 0.6F * primitive.reach) {
    add_edge_proximities(geometry, shape, primitive, candidates);
  }
  if (proximity.separation <= primitive.reach) candidates.add(proximity);
}

KILN_INLINE bool passes_collision_filter(const EnvNodes& e, std::int32_t owner,
                                         const Collider& collider) {
  const DeformableParams& params = e.params(owner);
  return collider.column >= 0 && !collider.trigger && groups_collide(collider, params) &&
         !e.w.deformables.excludes(owner, collider.column);
}

KILN_INLINE Boundsf padded_aabb(const Boundsf& box, float reach) {
  return inflated(box, reach + 4e-7F * max_component(abs(box.low) + abs(box.high)));
}

struct PlaneSearch {
  const EnvNodes& e;
  Primitive corners;
  Vec3d positions[3];  ///< At the start of the sub-step, world frame [m].
  float reach, slop;
  float clearance;
  float near_speed = 0;
  Proximities candidates;

  KILN_INLINE Vec3d body_center(std::int32_t slot) const {
    return e.w.bodies[slot].center + to_double(e.w.obstacles[slot].delta_pose.linear);
  }

  KILN_HOST_DEVICE void test_collider(std::int32_t index) {
    const View& w = e.w;
    const Collider& collider = w.colliders[index];
    if (!passes_collision_filter(e, corners.owner, collider)) return;
    const std::int32_t slot = owner_slot(w, e.env, collider.column);
    const Obstacle& body = w.obstacles[slot];
    const Quatf orientation = body.orientation * collider.pose.orientation;
    const Vec3d origin =
        body_center(slot) +
        to_double(rotate(body.orientation, collider.pose.position - w.bodies[slot].local_center) -
                  rotate(orientation, collider.center));
    LocalPrimitive primitive{{}, corners.points[1] >= 0, reach};
    for (int k = 0; k < 3; ++k) {
      primitive.corners[k] =
          k > 0 && !primitive.is_triangle
              ? primitive.corners[0]
              : to_float(unrotate(to_double(orientation), positions[k] - origin));
    }
    const float arm = length(to_float(positions[0] - body_center(slot))) + reach;
    near_speed = max(near_speed, length(body.step.linear) + length(body.step.angular) * arm);

    Proximities own;
    add_shape_proximities(w.geometry, collider.shape, primitive, slop, own);
    clearance = min(clearance, primitive.reach);
    for (int i = 0; i < own.count; ++i) {
      Proximity& proximity = own.all[i];
      clearance = min(clearance, proximity.separation);
      // A corner has contact planes of its own, as a point.
      if (primitive.is_triangle && max_component(proximity.weights) > 0.99F) continue;
      proximity.collider = index;
      proximity.normal = rotate(orientation, proximity.normal);
      candidates.add(proximity);
    }
  }

  KILN_INLINE ContactPlane plane_of(const Proximity& proximity) const {
    const std::int32_t slot = owner_slot(e.w, e.env, e.w.colliders[proximity.collider].column);
    const Vec3f across = to_float(positions[1] - positions[0]) * proximity.weights.y +
                         to_float(positions[2] - positions[0]) * proximity.weights.z;
    ContactPlane plane{.normal = proximity.normal,
                       .arm = to_float(positions[0] - body_center(slot)) + across -
                              proximity.normal * proximity.separation,
                       .weights = proximity.weights,
                       .collider = proximity.collider,
                       .slot = slot};
    plane.friction_anchor = plane_stencil(e, corners, plane).sum(e.w.node_displacements) -
                            displacement_at(e.w.obstacles[slot].delta_pose, plane.arm);
    plane.offset = proximity.separation - dot(plane.normal, plane.friction_anchor);
    return plane;
  }
};

KILN_ROUTINE void find_contact_planes(const EnvNodes& e, const Primitive& corners, float move) {
  const View& w = e.w;
  const float offset = primitive_rest_offset(e, corners);
  const float tolerance = 0.25F * offset;
  const bool is_particle = is_particles(w.deformables.all[corners.owner].method);
  const float influence = max(offset, is_particle ? 0.5F * e.space().kernel_radius : 0) + move;
  const float reach = 2 * influence + 4 * move;
  PlaneSearch search{e, corners, {}, reach, 0.02F * offset, reach};
  Boundsf box = Boundsf::empty();
  for (int k = 0; k < 3; ++k) {
    const std::int32_t point = corners.points[k];
    search.positions[k] =
        point < 0 ? search.positions[0]
                  : e.origin(point) +
                        to_double(collide::first_three(e.blend(w.node_displacements, point)));
    box = merged(box, to_float(search.positions[k]));
  }
  for_colliders_in(w, e.env, padded_aabb(box, reach),
                   [&](std::int32_t collider) { search.test_collider(collider); });
  search.candidates.drop_hidden(search.slop);

  ContactCache& cache = e.contact_cache(e.index);
  cache = {max(search.clearance - influence - search.near_speed, tolerance - move),
           search.near_speed / w.settings.h, 0};
  for (int i = 0; i < min(search.candidates.count, max_planes); ++i) {
    if (search.candidates.all[i].separation > influence + tolerance + search.near_speed) break;
    ContactPlane& plane = e.plane(e.index, cache.plane_count++) =
        search.plane_of(search.candidates.all[i]);
    // Particles are allowed no initial penetration, since it would change their density.
    if (!is_particle)
      plane.initial_penetration = max(offset - search.candidates.all[i].separation, 0.0F);
  }
}

KILN_HOST_DEVICE void update_contact_cache(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.contact_caches());
  if (!e.running()) return;
  ContactCache& cache = w.contact_caches[item];
  if (w.counters[Counter::substep] == 0) cache = {};
  if (e.index < e.n.points && !e.is_present(e.index)) return;
  const Primitive corners = cached_primitive(e, e.index);
  Quad most = 0.0F;
  for (const std::int32_t point : corners.points) {
    if (point < 0) break;
    most = max(most, abs(e.blend(w.node_velocities, point)));
  }
  const float move = length(collide::first_three(most)) * w.settings.h;
  cache.margin_left -= move + cache.near_speed * w.settings.h;
  if (cache.margin_left <= 0) find_contact_planes(e, corners, move);
}

KILN_INLINE void couple_body(const Bodies& w, std::int32_t slot) {
  atomic_set(w.woken[slot], 1);
  note_need(w, slot, &MethodNeeds::fixed);
}

/// Wakes the bodies that a point may reach in this step.
KILN_HOST_DEVICE void wake_by_primitive(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.contact_caches());
  if (!e.running() || (e.index < e.n.points && w.deformables.collidable[e.index] == 0)) return;
  const Primitive corners = cached_primitive(e, e.index);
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
  for_colliders_in(w, e.env, padded_aabb(box, reach), [&](std::int32_t index) {
    if (!passes_collision_filter(e, corners.owner, w.colliders[index])) return;
    const std::int32_t slot = owner_slot(w, e.env, w.colliders[index].column);
    if (w.bodies[slot].type == BodyType::dynamic) couple_body(w, slot);
  });
}

KILN_HOST_DEVICE void wake_by_attachment(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.attachments);
  const std::int32_t column = w.attachments[item].column;
  if (e.running() && column >= 0) couple_body(w, owner_slot(w, e.env, column));
}

}  // namespace

void wake_near_bodies(Executor& run) {
  const Sizes& n = run.sizes();
  if (!(run.settings().sleep || n.features.adaptive) || n.colliders == 0) return;
  run.for_each<wake_by_primitive>(
      in_each_env(run, run.read(&Arrays::deformable_sizes).contact_caches()), Cost::light);
  run.for_each<wake_by_attachment>(
      in_each_env(run, run.read(&Arrays::deformable_sizes).attachments), Cost::tiny);
}

void update_contact_caches(Executor& run) {
  const Sizes& n = run.sizes();
  if (n.colliders == 0) return;
  run.for_each<update_contact_cache>(
      in_each_env(run, run.read(&Arrays::deformable_sizes).contact_caches()), Cost::tiny);
}

}  // namespace kiln::deformable

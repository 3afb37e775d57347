// Continuous collision detection (CCD) and impact zones: the fail-safe for surface pairs that
// contacts did not keep apart. The nodes of a pair that would cross join one zone, which translates
// for the sub-step with
//
//   v = sum_i m_i v_i / sum_i m_i,   or 0 if a node is pinned or touches an immovable body.
//
// Zones merge until no pair crosses. After Bridson et al. 2002, "Robust Treatment of Collisions,
// Contact and Friction for Cloth Animation", whose zones also rotate.
#include "core/union_find.h"
#include "simulate/systems/deformable/stages/contact_planes.h"
#include "simulate/systems/deformable/stages/pairs.h"

namespace kiln::deformable {
namespace {

/// Whether a pair has no time of impact in the sub-step, by conservative advancement. Motion is
/// linear, so two sides that an axis separates at two times are apart in between.
KILN_ROUTINE bool stays_apart(const SurfacePair& pair, const PairCorners<float>& start,
                              const PairCorners<float>& end) {
  constexpr int max_advances = 6;
  float floor = ccd_gap_share * pair.gap;
  PairCorners<float> now = start;
  for (int advance = 0; advance < max_advances; ++advance) {
    const auto nearest = now.nearest();
    const float distance = nearest.distance;
    if (advance == 0 && distance < coincident_share * pair.gap) return true;
    if (advance == 0 && distance < 0.9F * floor) floor = 0.5F * distance;
    const float last = end.separation_along(nearest.normal);
    const float first = now.separation_along(nearest.normal);
    if (last > floor && first > 0) return true;
    if (!(first > floor)) return false;
    const float share = min((first - 0.5F * floor) / (first - last), 1.0F);
    for (int k = 0; k < 4; ++k) now.at[k] += (end.at[k] - now.at[k]) * share;
  }
  return false;
}

KILN_INLINE std::int32_t& zone_of(const EnvNodes& e, std::int32_t node) {
  return e.node(e.w.node_corrections, node).zone;
}

/// The zone's lowest node.
KILN_INLINE std::int32_t zone_root(const EnvNodes& e, std::int32_t node) {
  return find_root([&](std::int32_t at) -> auto& { return zone_of(e, at); }, node);
}

/// Returns whether the nodes were in different zones.
KILN_INLINE bool join_zones(const EnvNodes& e, std::int32_t a, std::int32_t b) {
  if (!join_sets([&](std::int32_t at) -> auto& { return zone_of(e, at); }, a, b)) return false;
  const std::int32_t root = zone_root(e, a);
  atomic_min(zone_of(e, root), root);  // It is no longer in `no_zone`.
  return true;
}

/// Whether a point lies against a static or kinematic body.
KILN_INLINE bool touches_immovable_body(const EnvNodes& e, std::int32_t point) {
  if (e.w.sizes.colliders == 0) return false;
  const float near = 1.5F * e.params(e.w.deformables.owner_of(point)).rest_offset;
  const Vec3f start = collide::first_three(e.blend(e.w.node_starts, point));
  for (int k = 0; k < e.contact_cache(point).plane_count; ++k) {
    const ContactPlane& plane = e.plane(point, k);
    const bool is_dynamic = e.w.bodies[plane.slot].type == BodyType::dynamic;
    if (!is_dynamic && plane_separation(e.w, plane, start) < near) return true;
  }
  return false;
}

KILN_INLINE void ccd_pair(const EnvNodes& e, SurfacePair& pair) {
  const PairCorners<float> start = corners_in(e, pair, e.w.point_starts);
  const PairCorners<float> end = corners_in(e, pair, e.w.point_ends);
  if (end.separation_along(pair.normal) > ccd_gap_share * pair.gap &&
      start.separation_along(pair.normal) > 0) {
    return;
  }
  if (stays_apart(pair, start, end)) return;
  std::int32_t first = -1;
  bool grew = false;
  for (const std::int32_t point : pair.points) {
    const bool supported = touches_immovable_body(e, point);
    e.for_nodes_of(point, 1, [&](std::int32_t node, float /*weight*/) {
      if (first < 0) first = node;
      grew = join_zones(e, first, node) || grew;
      std::int32_t& anchored = e.node(e.w.node_corrections, node).anchored;
      if ((!supported && e.node(e.w.node_displacements, node).extra > 0) ||
          atomic_load(anchored) != 0)
        return;
      atomic_set(anchored, 1);
      grew = true;
    });
  }
  if (!grew) return;
  atomic_set(e.searches().zones_grew, 1);
  atomic_set(e.w.node_counters[NodeCounter::zones_growing], 1);
}

KILN_HOST_DEVICE void begin_ccd_pass(const Arrays& w, std::int32_t env) {
  if (env == 0) w.node_counters[NodeCounter::zones_growing] = 0;
  w.searches[env].zones_grew = 0;
}

enum class ZoneTask : std::uint8_t { clear, sum, move, dissolve };

/// A zone takes the mean velocity of its nodes, which keeps momentum and can only lose energy.
KILN_HOST_DEVICE void update_zone(const View& w, std::int32_t item, ZoneTask task) {
  const EnvNodes e(w, item, w.deformable_sizes.nodes);
  NodeCorrection& own = w.node_corrections[item];
  if (!e.running() || own.zone == no_zone) return;
  if (task == ZoneTask::dissolve) {
    own = {.zone = no_zone};
    return;
  }
  if (e.searches().zones_grew == 0) return;
  if (task == ZoneTask::clear) {
    own.shift[0] = own.shift[1] = own.shift[2] = own.mass = 0;
    return;
  }
  NodeCorrection& root = e.node(w.node_corrections, zone_root(e, e.index));
  Vec3f& velocity = w.node_velocities[item].vector;
  if (task == ZoneTask::sum) {
    const double mass = w.node_params[item].mass * e.space().impulse_scale * 0x1p-12;
    for (int axis = 0; axis < 3; ++axis) add_fixed(root.shift[axis], mass * velocity[axis]);
    add_fixed(root.mass, mass);
    if (atomic_load(own.anchored) != 0) atomic_set(root.anchored, 1);
    return;
  }
  const double share = root.anchored != 0 ? 0 : 1 / fixed_value(root.mass);
  for (int axis = 0; axis < 3; ++axis) {
    velocity[axis] = static_cast<float>(fixed_value(root.shift[axis]) * share);
  }
  const Vec3f end = w.node_starts[item].vector + velocity * w.settings.h;
  w.node_displacements[item].vector = end;
  w.node_lookaheads[item].vector =
      end + velocity * e.params(w.deformables.owner_of(e.index)).lookahead;
}

}  // namespace

void resolve_impact_zones(Executor& run) {
  if (run.read(&Arrays::deformable_sizes).pairs == 0) return;
  const Items nodes = in_each_env(run, run.read(&Arrays::deformable_sizes).nodes);
  const auto check = [&] {
    run.for_each<begin_ccd_pass>(in_each_env(run, 1), Cost::tiny);
    refresh_pairs(run);
    run.for_each<for_pair_batch<ccd_pair>>(pair_batches(run), Cost::light);
  };
  check();
  run.when(NodeCounter::zones_growing, [&] {
    run.repeat_while(NodeCounter::zones_growing, [&] {
      for (const ZoneTask task : {ZoneTask::clear, ZoneTask::sum, ZoneTask::move}) {
        run.for_each<update_zone>(nodes, Cost::tiny, task);
      }
      check();
    });
    run.for_each<update_zone>(nodes, Cost::tiny, ZoneTask::dissolve);
  });
}

}  // namespace kiln::deformable

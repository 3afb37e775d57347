// Keeps surfaces from crossing where contacts failed to. The nodes of such pairs join in zones,
// each of which moves as one for the sub-step, and the zones grow until no pair crosses: Bridson et
// al. 2002, "Robust Treatment of Collisions, Contact and Friction for Cloth Animation".
#include "simulate/deformable/pairs.h"
#include "simulate/deformable/walls.h"

namespace kiln {
namespace {

/// Conservative advancement. Two sides that a plane parts at two times are apart in between.
KILN_ROUTINE bool stays_apart(const SurfacePair& pair, const PairCorners<float>& start,
                              const PairCorners<float>& end) {
  constexpr int max_advances = 6;
  float floor = holding_share * pair.gap;
  PairCorners<float> now = start;
  for (int advance = 0; advance < max_advances; ++advance) {
    const auto nearest = now.nearest();
    const float distance = nearest.distance;
    if (advance == 0 && distance < coincident_share * pair.gap) return true;
    if (advance == 0 && distance < 0.9F * floor) floor = 0.5F * distance;
    const float last = end.parted_along(nearest.normal);
    const float first = now.parted_along(nearest.normal);
    if (last > floor && first > 0) return true;
    if (!(first > floor)) return false;
    const float share = min((first - 0.5F * floor) / (first - last), 1.0F);
    for (int k = 0; k < 4; ++k) now.at[k] += (end.at[k] - now.at[k]) * share;
  }
  return false;
}

KILN_INLINE std::int32_t& zone_of(const EnvNodes& e, std::int32_t node) {
  return e.node(e.w.node_pushes, node).zone;
}

/// Links only ever fall, so the head is the zone's lowest node in whatever order items run.
KILN_INLINE std::int32_t zone_head(const EnvNodes& e, std::int32_t node) {
  for (std::int32_t next; (next = atomic_load(zone_of(e, node))) < node;) node = next;
  return node;
}

/// Returns whether the two were apart.
KILN_INLINE bool join_zones(const EnvNodes& e, std::int32_t a, std::int32_t b) {
  for (bool apart = false;; apart = true) {
    a = zone_head(e, a);
    b = zone_head(e, b);
    if (a == b) return apart;
    const std::int32_t higher = max(a, b);
    b = min(a, b);
    atomic_min(zone_of(e, b), b);
    a = min(atomic_min(zone_of(e, higher), b), higher);
  }
}

/// Whether a point lies against something that no push moves.
KILN_INLINE bool is_backed(const EnvNodes& e, std::int32_t point) {
  if (e.w.sizes.colliders == 0) return false;
  const float near = 1.5F * e.params(e.w.deformables.owner_of(point)).rest_offset;
  const Vec3f start = collide::first_three(e.blend(e.w.node_starts, point));
  for (int k = 0; k < e.feeler(point).walls; ++k) {
    const Wall& wall = e.wall(point, k);
    const bool yields = e.w.bodies[wall.slot].type == BodyType::dynamic;
    if (!yields && wall_separation(e.w, wall, start) < near) return true;
  }
  return false;
}

KILN_INLINE void guard_pair(const EnvNodes& e, SurfacePair& pair) {
  const PairCorners<float> start = corners_in(e, pair, e.w.point_starts);
  const PairCorners<float> end = corners_in(e, pair, e.w.point_ends);
  if (end.parted_along(pair.normal) > holding_share * pair.gap &&
      start.parted_along(pair.normal) > 0) {
    return;
  }
  if (stays_apart(pair, start, end)) return;
  std::int32_t first = -1;
  bool grew = false;
  for (const std::int32_t point : pair.points) {
    const bool backed = is_backed(e, point);
    e.for_nodes_of(point, 1, [&](std::int32_t node, float /*weight*/) {
      if (first < 0) first = node;
      grew = join_zones(e, first, node) || grew;
      std::int32_t& anchored = e.node(e.w.node_pushes, node).anchored;
      if ((!backed && e.node(e.w.node_travels, node).extra > 0) || atomic_load(anchored) != 0)
        return;
      atomic_set(anchored, 1);
      grew = true;
    });
  }
  if (!grew) return;
  atomic_set(e.searches().zones_grew, 1);
  atomic_set(e.w.counters[Counter::holding], 1);
}

KILN_HOST_DEVICE void begin_guard_round(const Arrays& w, std::int32_t env) {
  if (env == 0) w.counters[Counter::holding] = 0;
  w.searches[env].zones_grew = 0;
}

enum class ZoneTask : std::uint8_t { clear, sum, move, dissolve };

/// A zone takes the mean velocity of its nodes, which keeps momentum and can only lose energy.
KILN_HOST_DEVICE void tend_zone(const Arrays& w, std::int32_t item, ZoneTask task) {
  const EnvNodes e(w, item, w.sizes.deformables.nodes);
  NodePush& own = w.node_pushes[item];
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
  NodePush& head = e.node(w.node_pushes, zone_head(e, e.index));
  Vec3f& velocity = w.node_velocities[item].vector;
  if (task == ZoneTask::sum) {
    const double mass = w.node_params[item].mass * e.space().impulse_scale * 0x1p-12;
    for (int axis = 0; axis < 3; ++axis) add_fixed(head.shift[axis], mass * velocity[axis]);
    add_fixed(head.mass, mass);
    if (atomic_load(own.anchored) != 0) atomic_set(head.anchored, 1);
    return;
  }
  const double share = head.anchored != 0 ? 0 : 1 / fixed_value(head.mass);
  for (int axis = 0; axis < 3; ++axis) {
    velocity[axis] = static_cast<float>(fixed_value(head.shift[axis]) * share);
  }
  const Vec3f end = w.node_starts[item].vector + velocity * w.settings.h;
  w.node_travels[item].vector = end;
  w.node_probes[item].vector = end + velocity * e.params(w.deformables.owner_of(e.index)).lookahead;
}

}  // namespace

void guard_pairs(Executor& run) {
  if (run.data().sizes.deformables.pairs == 0) return;
  const Items nodes = in_each_env(run, run.data().sizes.deformables.nodes);
  const auto check = [&] {
    run.for_each<begin_guard_round>(in_each_env(run, 1), Cost::tiny);
    refresh_pairs(run);
    run.for_each<on_share_of_pairs<guard_pair>>(pair_shares(run), Cost::light);
  };
  check();
  run.when(Counter::holding, [&] {
    run.repeat_while(Counter::holding, [&] {
      for (const ZoneTask task : {ZoneTask::clear, ZoneTask::sum, ZoneTask::move}) {
        run.for_each<tend_zone>(nodes, Cost::tiny, task);
      }
      check();
    });
    run.for_each<tend_zone>(nodes, Cost::tiny, ZoneTask::dissolve);
  });
}

}  // namespace kiln

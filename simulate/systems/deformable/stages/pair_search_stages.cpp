// The broad phase within and between deformables: a Verlet list of point-triangle and edge-edge
// pairs, from BVHs of AABBs that are swept along each point's trajectory. The list is rebuilt once
// a point leaves its trajectory by more than the skin, so no unlisted pair can touch.
#include "simulate/engine/bvh.h"
#include "simulate/systems/deformable/data/nearest.h"
#include "simulate/systems/deformable/stages/env_nodes.h"
#include "simulate/systems/deformable/stages/stages.h"

namespace kiln::deformable {
namespace {

KILN_INLINE float skin_of(const EnvNodes& e, std::int32_t owner) {
  return e.params(owner).verlet_skin * (e.searches().overflowed != 0 ? 0.1F : 1.0F);
}
KILN_INLINE float reach_of(const EnvNodes& e, std::int32_t owner) {
  return e.params(owner).rest_offset + skin_of(e, owner);
}

KILN_HOST_DEVICE void update_point(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.points);
  if (!e.running() || !e.is_present(e.index)) return;
  const Quad origin = e.blend(w.node_origins, e.index);
  const Quad end = origin + e.blend(w.node_displacements, e.index);
  set_quad(w.point_starts[item], origin + e.blend(w.node_starts, e.index));
  set_quad(w.point_ends[item], end);
  SearchState& searches = e.searches();
  if (atomic_load(searches.pairs_stale) == 0) {
    const std::int32_t age = w.counters[Counter::substep] - searches.found_at + 1;
    const Trajectory& trajectory = w.trajectories[item];
    const Quad deviation =
        end - (quad_of(trajectory.start) + quad_of(trajectory.step) * static_cast<float>(age));
    const float verlet_skin = skin_of(e, w.deformables.owner_of(e.index));
    if (age <= searches.horizon &&
        length_squared(collide::first_three(deviation)) <= verlet_skin * verlet_skin) {
      return;
    }
    atomic_set(searches.pairs_stale, 1);
  }
  atomic_set(w.node_counters[NodeCounter::stale_pairs], 1);
}

KILN_INLINE bool needs_pair_search(const EnvNodes& e) {
  return e.running() && e.searches().pairs_stale != 0;
}

KILN_HOST_DEVICE void begin_pair_search(const View& w, std::int32_t env) {
  const EnvNodes e(w, env, 1);
  if (env == 0) w.node_counters[NodeCounter::stale_pairs] = 0;
  if (!needs_pair_search(e)) return;
  SearchState& searches = e.searches();
  searches.pairs = 0;
  // Looking much farther ahead than the last list lasted would only make this one longer.
  const std::int32_t now = w.counters[Counter::substep];
  const std::int32_t left = w.settings.substeps - now;
  searches.horizon = searches.overflowed != 0 ? 1
                     : now == 0               ? left
                                              : min(left, 2 * (now - searches.found_at) + 2);
  searches.found_at = now;
}

/// A surface's AABB may sweep only a few times its reach, since longer ones overlap too many.
KILN_HOST_DEVICE void set_trajectory(const View& w, std::int32_t item) {
  constexpr float longest_sweep = 3;
  const EnvNodes e(w, item, w.deformable_sizes.points);
  if (!needs_pair_search(e) || !e.is_present(e.index)) return;
  const Vec3f step = w.point_ends[item].vector - w.point_starts[item].vector;
  w.trajectories[item] = {w.point_starts[item], {step, 0}};
  const std::int32_t owner = w.deformables.owner_of(e.index);
  if (is_particles(w.deformables.all[owner].method)) return;
  const float substeps = longest_sweep * reach_of(e, owner) / (length(step) + 1e-20F);
  atomic_min(e.searches().horizon, static_cast<std::int32_t>(clamp(substeps, 4.0F, 1e6F)));
}

KILN_INLINE Vec3f trajectory_end(const EnvNodes& e, std::int32_t point) {
  const Trajectory& trajectory = e.point(e.w.trajectories, point);
  return trajectory.start.vector +
         trajectory.step.vector * static_cast<float>(e.searches().horizon);
}

KILN_INLINE Boundsf swept_aabb(const EnvNodes& e, const Primitive& primitive) {
  Boundsf box = Boundsf::empty();
  for (const std::int32_t point : primitive.points) {
    if (point < 0) break;
    box = merged(merged(box, e.point(e.w.point_starts, point).vector), trajectory_end(e, point));
  }
  return inflated(box, reach_of(e, primitive.owner));
}

struct BvhLevel {
  bool of_edges;
  std::int32_t level;
};

KILN_HOST_DEVICE void refit_primitives(const View& w, std::int32_t item, BvhLevel at) {
  const DeformableSizes& n = w.deformable_sizes;
  const PrimitiveBvh& tree = at.of_edges ? n.edges : n.triangles;
  const EnvNodes e(w, item, tree.level[at.level].count * block_lanes);
  if (!needs_pair_search(e)) return;
  BvhNode* nodes = &w.primitive_bvh[e.env * n.bvh_nodes];
  Boundsf box = Boundsf::empty();
  if (at.level == 0 && e.index < tree.primitives.count) {
    box = swept_aabb(e, w.deformables.primitives[tree.primitives.first + e.index]);
  } else if (at.level > 0 && e.index < tree.level[at.level - 1].count) {
    box = node_bounds(nodes[tree.level[at.level - 1].first + e.index]);
  }
  BvhNode& node = nodes[tree.level[at.level].first + e.index / block_lanes];
  BlockAccess<float>{e.index % block_lanes}.store(node.low, box.low);
  BlockAccess<float>{e.index % block_lanes}.store(node.high, box.high);
}

/// Calls `visit(primitive)` for those from `least` on whose boxes overlap `box`.
template <class Visit>
KILN_INLINE void query_primitives(const EnvNodes& e, const PrimitiveBvh& tree, std::int32_t least,
                                  const Boundsf& box, Visit visit) {
  const Bounds<NarrowLanes> wide{{box.low.x, box.low.y, box.low.z},
                                 {box.high.x, box.high.y, box.high.z}};
  const BvhNode* nodes = &e.w.primitive_bvh[e.env * e.n.bvh_nodes];
  struct Pending {
    std::int32_t level, node;
  } stack[block_lanes * max_primitive_levels];
  stack[0] = {tree.levels - 1, 0};
  for (std::int32_t depth = 1; depth > 0;) {
    const Pending entry = stack[--depth];
    std::uint32_t left =
        overlapping_children(nodes[tree.level[entry.level].first + entry.node], wide);
    left &= ~0U << clamp((least >> 3 * entry.level) - entry.node * block_lanes, 0, block_lanes);
    for (; left != 0; left &= left - 1) {
      const std::int32_t child = entry.node * block_lanes + lowest_bit(left);
      if (entry.level > 0) {
        stack[depth++] = {entry.level - 1, child};
      } else if (child < tree.primitives.count) {
        visit(e.w.deformables.primitives[tree.primitives.first + child]);
      }
    }
  }
}

/// Gathers the primitives that one primitive may touch, and tests them in SIMD batches.
template <int FirstSide>
class PairLister {
 public:
  KILN_INLINE PairLister(const EnvNodes& e, const Primitive& own) : e_(e), own_(own) {}

  KILN_INLINE void list_near(const PrimitiveBvh& tree, std::int32_t least) {
    const std::int32_t a = own_.points[0];
    const std::int32_t b = own_.points[FirstSide - 1];
    const bool self_collides = e_.w.deformables.all[own_.owner].self_collides;
    query_primitives(e_, tree, least, swept_aabb(e_, own_), [&](const Primitive& other) {
      int shared = 0;
      for (const std::int32_t point : other.points) shared += int{point == a} + int{point == b};
      others_[count_] = &other;
      const bool collide = other.owner == own_.owner ? self_collides : owners_collide(other.owner);
      count_ += int{shared == 0} & int{collide};
      if (count_ == width) test();
    });
    if (count_ > 0) test();
  }

 private:
  using F = NarrowLanes;
  static constexpr int width = lane_count<F>;

  KILN_INLINE bool owners_collide(std::int32_t other) const {
    const DeformableParams& a = e_.params(own_.owner);
    const DeformableParams& b = e_.params(other);
    return groups_collide(a, b) && !e_.w.deformables.excludes(own_.owner, ~other);
  }

  KILN_INLINE const Primitive& other(int lane) const { return *others_[min(lane, count_ - 1)]; }
  KILN_INLINE std::int32_t point(int lane, int corner) const {
    return corner < FirstSide ? own_.points[corner] : other(lane).points[corner - FirstSide];
  }

  template <class Position>
  KILN_INLINE PairCorners<F> corners(Position position) const {
    PairCorners<F> gathered;
    gathered.first_side = FirstSide;
    KILN_UNROLL
    for (int k = 0; k < 4; ++k) {
      gathered.at[k] =
          gather<F, NodeVector>([&](int lane) -> auto& { return position(point(lane, k)); }).vector;
    }
    return gathered;
  }

  KILN_OUTLINED void test() {
    const Trajectory* trajectories = &e_.point(e_.w.trajectories, 0);
    PairCorners<F> positions =
        corners([&](std::int32_t at) -> auto& { return trajectories[at].start; });
    const PairCorners<F> steps =
        corners([&](std::int32_t at) -> auto& { return trajectories[at].step; });
    const auto nearest = positions.nearest();
    const F horizon = static_cast<float>(e_.searches().horizon);
    for (int k = 0; k < 4; ++k) positions.at[k] += steps.at[k] * horizon;
    const BlockAccess<F> all{0};
    Block reaches;
    for (int lane = 0; lane < width; ++lane) reaches.lane[lane] = reach_of(e_, other(lane).owner);
    const std::uint32_t near =
        lane_bits(min(nearest.distance, positions.separation_along(nearest.normal)) <=
                  all(reaches) + reach_of(e_, own_.owner)) &
        ((1U << count_) - 1);
    if (near != 0) add(near, nearest.normal, nearest.distance);
    count_ = 0;
  }

  /// Parts of one surface that are near at rest keep only most of that distance.
  KILN_INLINE void add(std::uint32_t lanes, const Vec3<F>& normal, F distance) const {
    const DeformableParams& own = e_.params(own_.owner);
    const NodeVector<float>* rest = e_.w.deformables.rest.data;
    Vec3<Block> normals;
    Block distances, apart;
    BlockAccess<F>{0}.store(distances, distance);
    BlockAccess<F>{0}.store(normals, normal);
    BlockAccess<F>{0}.store(
        apart,
        corners([&](std::int32_t at) -> auto& { return rest[at]; }).nearest().distance * own.scale);
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = lowest_bit(lanes);
      float gap = own.rest_offset + e_.params(other(lane).owner).rest_offset;
      if (other(lane).owner == own_.owner) {
        if (apart.lane[lane] < ccd_gap_share * gap) continue;
        gap = min(gap, 0.6F * apart.lane[lane]);
      }
      if (atomic_load(e_.searches().pairs) > e_.n.pairs) return;
      const std::int32_t at = atomic_add(e_.searches().pairs, 1);
      if (at >= e_.n.pairs) return;
      e_.w.surface_pairs[e_.env * e_.n.pairs + at] =
          SurfacePair{{point(lane, 0), point(lane, 1), point(lane, 2), point(lane, 3)},
                      {},
                      BlockAccess<float>{lane}(normals),
                      gap,
                      max(gap - distances.lane[lane], 0.0F),
                      0,
                      FirstSide};
    }
  }

  const EnvNodes& e_;
  const Primitive& own_;
  int count_ = 0;
  const Primitive* others_[width] = {};
};

KILN_HOST_DEVICE void find_point_pairs(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.points);
  if (!needs_pair_search(e) || !e.is_present(e.index)) return;
  const Primitive own{{e.index, -1, -1}, w.deformables.owner_of(e.index)};
  PairLister<1>(e, own).list_near(e.n.triangles, 0);
}

KILN_HOST_DEVICE void find_edge_pairs(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.edges.primitives.count);
  if (!needs_pair_search(e)) return;
  PairLister<2>(e, w.deformables.primitives[e.n.edges.primitives.first + e.index])
      .list_near(e.n.edges, e.index + 1);
}

/// Which pairs fit in an overflowing list depends on thread timing, so none of them is used.
KILN_HOST_DEVICE void end_pair_search(const View& w, std::int32_t env) {
  const EnvNodes e(w, env, 1);
  if (!needs_pair_search(e)) return;
  SearchState& searches = e.searches();
  if (searches.pairs > e.n.pairs && searches.overflowed == 0) {
    searches.overflowed = 1;
    atomic_set(w.node_counters[NodeCounter::searching], 1);
    return;
  }
  searches.pairs_stale = 0;
  if (searches.pairs <= e.n.pairs) return;
  searches.pairs = 0;
  atomic_min(w.envs[env].fault, too_many_surface_pairs);
}

void search_pairs(Executor& run) {
  const DeformableSizes& n = run.read(&Arrays::deformable_sizes);
  run.once<set_counter<NodeCounter::searching>>(0);
  run.for_each<begin_pair_search>(in_each_env(run, 1), Cost::tiny);
  run.for_each<set_trajectory>(in_each_env(run, n.points), Cost::tiny);
  for (const bool of_edges : {false, true}) {
    const PrimitiveBvh& tree = of_edges ? n.edges : n.triangles;
    for (std::int32_t level = 0; level < tree.levels; ++level) {
      run.for_each<refit_primitives>(in_each_env(run, tree.level[level].count * block_lanes),
                                     Cost::tiny, BvhLevel{of_edges, level});
    }
  }
  run.for_each<find_point_pairs>(in_each_env(run, n.points), Cost::light);
  run.for_each<find_edge_pairs>(in_each_env(run, n.edges.primitives.count), Cost::light);
  run.for_each<end_pair_search>(in_each_env(run, 1), Cost::tiny);
}

}  // namespace

void refresh_pairs(Executor& run) {
  run.for_each<update_point>(in_each_env(run, run.read(&Arrays::deformable_sizes).points),
                             Cost::tiny);
  run.when(NodeCounter::stale_pairs, [&] {
    run.once<set_counter<NodeCounter::searching>>(1);
    run.repeat_while(NodeCounter::searching, [&] { search_pairs(run); });
  });
}

}  // namespace kiln::deformable

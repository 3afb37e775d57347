// Places colliders, keeps their fat boxes and the tree over them, and finds new pairs.
#include "simulate/collide/shape_bounds.h"
#include "simulate/collide/tolerances.h"
#include "simulate/collide/tree.h"
#include "simulate/destruction/live.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

/// Gives the collider a new fat box if it may leave the old one in this step, or if that is far
/// too large. Returns whether it did.
KILN_HOST_DEVICE bool refit_fat_box(const Arrays& w, const Env& env, const Collider& collider,
                                    const Placed& placed, Boundsf& fat_box) {
  const bool moves = (placed.flags & Placed::moving) != 0;
  const Vec3f origin = to_float(placed.position) - rotate(placed.orientation, collider.center);
  const Boundsf local = shape_bounds(w.geometry, collider.shape, placed.orientation);
  const float rounding = 4e-7F * max_component(abs(origin));
  const float size = tolerance_size(collider);
  const float reach = moves ? contact_margin(size) + gravity_drop(w, env) + placed.spin_reach : 0;
  const Boundsf here = inflated(Boundsf{local.low + origin, local.high + origin}, reach + rounding);
  const Boundsf needed = merged(here, {here.low + placed.sweep, here.high + placed.sweep});

  const bool touching = is_writable(placed.body) && w.body_colours[placed.body] != 0;
  const Vec3f ahead = placed.sweep * (touching ? touching_fat_box_steps : fat_box_steps);
  const float slack = moves ? fat_box_slack * size : 0;
  const Boundsf roomy = inflated(merged(here, {here.low + ahead, here.high + ahead}), slack);
  const bool baggy =
      max_component(fat_box.size() - roomy.size()) > fat_box_excess * size + length(placed.sweep);
  if (contains(fat_box, needed) && !baggy) return false;
  // Bounded even for a state that is not finite, so that it never overlaps an empty box.
  const Vec3f far{farthest_box, farthest_box, farthest_box};
  fat_box = {max(roomy.low, -far), min(roomy.high, far)};
  return true;
}

/// The collider of expired debris gives up its box, which ends its pairs.
KILN_HOST_DEVICE void retire_collider(const Arrays& w, std::int32_t index, std::int32_t slot) {
  ColliderState& state = w.collider_states[index];
  const bool had_box = state.fat_box.low.x <= state.fat_box.high.x;
  w.placed[index] = {.body = read_only_end(slot), .flags = had_box ? Placed::refitted : 0};
  state.fat_box = Boundsf::empty();
  if (had_box) atomic_set(w.counters[Counter::refitted], 1);
}

KILN_HOST_DEVICE void place_collider(const Arrays& w, std::int32_t index) {
  const std::int32_t env_index = w.sizes.env_of(index, w.sizes.colliders);
  const Env& env = w.envs[env_index];
  const Collider& collider = w.colliders[index];
  Placed& placed = w.placed[index];
  if (env.running == 0 || collider.column < 0) {
    placed.flags = 0;
    return;
  }
  const std::int32_t slot = carrier_slot(w, env_index, collider.column);
  const Body& body = w.bodies[slot];
  if (body.type == BodyType::absent) return retire_collider(w, index, slot);
  ColliderState& state = w.collider_states[index];
  const bool drives =
      !(state.surface_velocity == Vec3f{}) || (body.type == BodyType::kinematic && is_moving(body));
  const bool moves = drives || is_moving(body);
  const BodyEnd end = end_of(w, slot);
  const std::int32_t first_body = env_index * w.sizes.bodies;
  const BodyEnd local_end = is_writable(end) ? end - first_body : end + first_body;
  if (!moves && env.change == Change::none && placed.flags == Placed::settled &&
      local_end == state.body && body.rebuilt == 0) {
    return;
  }

  const Motion<float>& motion = body.motion;
  const auto dt = static_cast<float>(w.settings.dt);
  const Vec3f arm = rotate(motion.orientation, collider.pose.position - body.local_center);
  const float turn = min(length(motion.angular_velocity) * dt, 1.0F);
  placed = {
      .position = body.center + to_double(arm),
      .orientation = motion.orientation * collider.pose.orientation,
      .sweep = (motion.velocity + cross(motion.angular_velocity, arm)) * dt,
      .spin_reach = turn * (min(collider.outer_radius, 10.0F) - min(collider.inner_radius, 10.0F)),
      .body = end,
      .flags = (moves ? Placed::moving : Placed::settled) | (drives ? Placed::driving : 0) |
               (body.rebuilt != 0 ? Placed::rebuilt : 0)};
  w.collider_frames[index] = {arm,
                              collider.static_friction,
                              collider.dynamic_friction,
                              collider.rolling_friction,
                              collider.restitution,
                              rotate(motion.orientation, state.surface_velocity),
                              {}};

  w.former_proxies[index] = {state.fat_box, state.body};
  const bool rebodied = local_end != state.body;
  if (rebodied) atomic_set(w.counters[Counter::rebodied], 1);
  state.body = local_end;
  // A box at rest is left alone, so that placing it again after a restore changes nothing.
  const bool may_leave = moves || env.step == 0 || body.rebuilt == teleported;
  if ((!may_leave || !refit_fat_box(w, env, collider, placed, state.fat_box)) && !rebodied) {
    return;
  }
  placed.flags |= Placed::refitted;
  atomic_set(w.counters[Counter::refitted], 1);
}

/// Skilling 2004, "Programming the Hilbert Curve".
KILN_INLINE std::uint64_t hilbert_index(std::uint32_t (&cell)[3], int bits) {
  for (int bit = bits - 1; bit > 0; --bit) {
    const std::uint32_t below = (1U << bit) - 1;
    for (std::uint32_t& axis : cell) {
      const std::uint32_t set = 0U - ((axis >> bit) & 1U);
      const std::uint32_t exchanged = (cell[0] ^ axis) & below & ~set;
      cell[0] ^= (below & set) | exchanged;
      axis ^= exchanged;
    }
  }
  std::uint64_t index = 0;
  for (int bit = bits - 1; bit >= 0; --bit) {
    for (const std::uint32_t axis : cell) index = index << 1 | ((axis >> bit) & 1U);
  }
  for (int shift = 1; shift < 64; shift *= 2) index ^= index >> shift;
  return index;
}

/// Orders by env, then small before large, then along the curve, which wraps round in space.
KILN_HOST_DEVICE void make_tree_key(const Arrays& w, std::int32_t index, int cell_bits) {
  const std::int32_t env = index / w.sizes.colliders;
  const Boundsf& box = w.collider_states[index].fat_box;
  const float cell_size = w.envs[env].cell;
  std::uint64_t place = 1ULL << (3 * cell_bits);
  if (cell_bits > 0 && box.low.x <= box.high.x && w.colliders[index].outer_radius < 8 * cell_size) {
    const Vec3f at = box.center() / cell_size;
    std::uint32_t cell[3];
    for (int axis = 0; axis < 3; ++axis) {
      // Scenes gather round the origin, so it lies well inside the curve's cube.
      cell[axis] = (static_cast<std::uint32_t>(clamp(at[axis], -1e6F, 1e6F) + 0x1p20F) +
                    (3U << cell_bits >> 3)) &
                   ((1U << cell_bits) - 1);
    }
    place = hilbert_index(cell, cell_bits);
  }
  w.tree_order[index] = (static_cast<std::uint64_t>(env) << (3 * cell_bits + 1) | place)
                            << tree_index_bits |
                        static_cast<std::uint64_t>(index);
}

/// With fractured bodies, most boxes stay as they are, so only the nodes over the rest are
/// refitted.
KILN_INLINE void mark_nodes_above(const Arrays& w, std::int32_t place) {
  const Sizes& n = w.sizes;
  const std::int32_t env = n.env_of(place, n.colliders);
  std::int32_t node = place - env * n.colliders;
  for (std::int32_t level = 0; level < n.tree_levels; ++level) {
    node /= block_lanes;
    atomic_set(w.stale_nodes[env * n.tree_nodes + n.tree_level[level].first + node],
               std::uint8_t{1});
  }
}

KILN_HOST_DEVICE void mark_nodes_if_refitted(const Arrays& w, std::int32_t collider) {
  if ((w.placed[collider].flags & Placed::refitted) != 0) {
    mark_nodes_above(w, w.tree_places[collider]);
  }
}

KILN_HOST_DEVICE void note_tree_place(const Arrays& w, std::int32_t place) {
  if (place == 0) w.counters[Counter::placings] = 0;
  w.tree_places[collider_at(w, place)] = place;
  mark_nodes_above(w, place);
}

KILN_HOST_DEVICE void refit_node(const Arrays& w, std::int32_t item, std::int32_t level) {
  const Sizes& n = w.sizes;
  const std::int32_t env = n.env_of(item, n.tree_level[level].count);
  const std::int32_t index = item - env * n.tree_level[level].count;
  const std::int32_t at = env * n.tree_nodes + n.tree_level[level].first + index;
  if (n.destructibles > 0) {
    if (w.stale_nodes[at] == 0) return;
    w.stale_nodes[at] = 0;
  }
  TreeNode& node = w.tree[at];
  for (int lane = 0; lane < block_lanes; ++lane) {
    const std::int32_t child = index * block_lanes + lane;
    Boundsf box = Boundsf::empty();
    if (level == 0 && child < n.colliders) {
      box = w.collider_states[collider_at(w, env * n.colliders + child)].fat_box;
    } else if (level > 0 && child < n.tree_level[level - 1].count) {
      box = node_bounds(w.tree[env * n.tree_nodes + n.tree_level[level - 1].first + child]);
    }
    BlockAccess<float>{lane}.store(node.low, box.low);
    BlockAccess<float>{lane}.store(node.high, box.high);
  }
}

KILN_HOST_DEVICE void forget_new_pairs(const Arrays& w, std::int32_t /*item*/) {
  w.counters[Counter::new_contacts] = 0;
}

KILN_HOST_DEVICE void count_needed_slots(const Arrays& w, std::int32_t /*item*/) {
  const std::int64_t found = static_cast<std::uint32_t>(w.counters[Counter::new_contacts]);
  const std::int64_t needed = w.counters[Counter::contact_slots] +
                              max(found - w.counters[Counter::free_slots], std::int64_t{0});
  w.counters[Counter::needed_slots] =
      static_cast<std::int32_t>(min(needed, std::int64_t{INT32_MAX}));
}

int tree_cell_bits(const Sizes& n) {
  if (n.tree_levels == 1) return 0;
  int env_bits = 0;
  while ((n.envs - 1) >> env_bits != 0) ++env_bits;
  return min((63 - tree_index_bits - env_bits) / 3, 10);
}

}  // namespace

void place_colliders(Executor& run) { for_each_listed_collider<place_collider>(run, Cost::light); }

void update_tree(Executor& run, bool sort) {
  const Sizes& n = run.data().sizes;
  const auto refit = [&] {
    for (std::int32_t level = 0; level < n.tree_levels; ++level) {
      run.for_each<refit_node>(Items::fixed(n.envs * n.tree_level[level].count), Cost::light,
                               level);
    }
  };
  if (!sort) {
    run.when(Counter::refitted, [&] {
      if (n.destructibles > 0) for_each_listed_collider<mark_nodes_if_refitted>(run, Cost::tiny);
      refit();
    });
    return;
  }
  run.for_each<make_tree_key>(all_colliders(run), Cost::light, tree_cell_bits(n));
  if (n.tree_levels > 1) run.sort(&Arrays::tree_order);
  if (n.destructibles > 0) run.for_each<note_tree_place>(all_colliders(run), Cost::tiny);
  refit();
}

void find_new_pairs(Executor& run) {
  run.once<forget_new_pairs>();
  run.when(Counter::refitted, [&] {
    run.for_each_wide(run.data().sizes.destructibles > 0
                          ? Items::counted(Counter::listed_lanes)
                          : Items::fixed(Sizes::padded(all_colliders(run).known.count)),
                      FindNewPairs{});
  });
  run.once<count_needed_slots>();
}

}  // namespace kiln

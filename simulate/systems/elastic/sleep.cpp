// A deformable sleeps once it has been at rest for long enough, and while nothing near it changes.
#include "simulate/engine/sleep.h"

#include <utility>

#include "simulate/systems/elastic/step.h"

namespace kiln::elastic {
namespace {

std::uint64_t hash_with(std::uint64_t hash, const Vec3d& v) {
  for (int k = 0; k < 3; ++k) hash = mix_bits(hash + elementary::to_bits(v[k]));
  return hash;
}

/// The slots of the bodies that it may touch or is tied to, and whether a conveyor is among them.
std::vector<std::int32_t> bodies_near(const View& w, std::int32_t env, std::int32_t index,
                                      bool& has_belt) {
  const EpisodeParams& params = *w.elastic_host->envs[env].params;
  std::vector<std::int32_t> colliders;
  list_colliders_near(w, env, reach_of(w, env, index), colliders);
  std::vector<std::int32_t> slots;
  for (const std::int32_t collider : colliders) {
    if (!can_touch(w, env, params.all[index], collider)) continue;
    slots.push_back(owner_slot(w, env, w.colliders[collider].column));
    has_belt = has_belt || !(w.collider_states[collider].surface_velocity == Vec3f{});
  }
  for (const Tie& tie : params.ties) {
    if (tie.column >= 0 && tie.nodes[0].deformable == index)
      slots.push_back(owner_slot(w, env, tie.column));
  }
  std::ranges::sort(slots);
  slots.erase(std::ranges::unique(slots).begin(), slots.end());
  return slots;
}

std::uint64_t hash_surroundings(const View& w, std::int32_t env,
                                std::span<const std::int32_t> slots) {
  std::uint64_t hash = hash_with(0, to_double(w.envs[env].gravity));
  for (const std::int32_t slot : slots) {
    const Body& body = w.bodies[slot];
    hash = hash_with(hash_with(hash, body.center), to_double(body.motion.orientation.vector()));
  }
  return hash;
}

}  // namespace

Boundsd reach_of(const View& w, std::int32_t env, std::int32_t index) {
  const Deformable& own = w.elastic_host->envs[env].params->all[index];
  const Vec3d fall = to_double(w.envs[env].gravity) * w.settings.dt;
  Boundsd box = Boundsd::empty();
  for (const BlockState& node : StoredDeformable(w, env, index).blocks.first(own.nodes))
    box = merged(merged(box, node.position),
                 node.position + (node.velocity + fall) * (1.5 * w.settings.dt));
  // An embedded surface may stand out from the nodes.
  const bool is_embedded = !own.surface->embeddings.empty();
  return inflated(box, 2 * own.rest_offset +
                           (is_embedded ? own.feature_size + 0.05 * max_component(box.size()) : 0));
}

bool is_asleep(const View& w, const DeformableState& state) {
  return w.settings.sleep && state.rest_time >= time_to_sleep && state.is_disturbed == 0;
}

void wake_env(const View& w, std::int32_t env) {
  if (w.envs[env].running == 0) return;
  for (std::int32_t index = 0; index < std::ssize(w.elastic_model->layouts); ++index) {
    DeformableState& state = StoredDeformable(w, env, index).state;
    bool has_belt = false;
    const std::vector<std::int32_t> slots = bodies_near(w, env, index, has_belt);
    for (const std::int32_t slot : slots) {
      if (w.bodies[slot].asleep != 0 && state.rest_time == 0) w.woken[slot] = 1;
    }
    const std::uint64_t surroundings = hash_surroundings(w, env, slots);
    state.is_disturbed =
        std::exchange(state.surroundings, surroundings) != surroundings || has_belt ? 1 : 0;
  }
}

void put_to_sleep(const View& w, std::int32_t env, std::int32_t index) {
  const StoredDeformable stored(w, env, index);
  for (BlockState& block : stored.blocks) block = {block.position};
  bool has_belt = false;
  const std::vector<std::int32_t> slots = bodies_near(w, env, index, has_belt);
  stored.state.rest_time = time_to_sleep;
  stored.state.surroundings = hash_surroundings(w, env, slots);
  for (const std::int32_t slot : slots) {
    const bool was_solved = w.solved_bodies[slot].next_step == w.envs[env].step + 1 &&
                            w.bodies[slot].type == BodyType::dynamic;
    if (!was_solved || assembly_at(w, env, slot - env * w.sizes.bodies) >= 0) continue;
    w.woken[slot] = 0;
    w.bodies[slot].rebuilt = 0;
  }
}

void update_rest(const View& w, const Island& island) {
  // At this speed it would take two seconds to move by the tolerance.
  const double resting = 0.5 * w.settings.tolerance * island.smallest;
  const Blocks& blocks = island.s.blocks;
  double fastest = 0;
  for (std::int32_t i = 0; i < island.unknowns; ++i)
    fastest =
        max(fastest, length(blocks.velocity[i]) * (blocks.lever[i] > 0 ? blocks.lever[i] : 1));
  // One that drifts in free space must go on drifting.
  const bool is_held = !island.start_rows.empty() ||
                       std::ranges::count(std::span(blocks.fixed).first(island.own_blocks), 1) > 0;
  const bool rests = fastest < resting && (is_held || fastest < 1e-6 * resting);
  for (const Member& member : island.members) {
    double& time = StoredDeformable(w, island.env, member.index).state.rest_time;
    time = rests ? min(time + w.settings.dt, 2.0 * time_to_sleep) : 0;
  }
  for (const auto& [key, touch] : island.touches) {
    const std::int32_t slot = owner_slot(w, island.env, touch.column);
    if (!rests && w.bodies[slot].type == BodyType::dynamic) w.woken[slot] = 1;
  }
  for (const Mover& mover : island.rigid.movers) {
    if (mover.is_solved) w.woken[mover.slot] = rests ? 0 : 1;
  }
}

}  // namespace kiln::elastic

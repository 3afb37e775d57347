// Rigid bodies as two blocks each, by Newton's and Euler's equations.
#include "simulate/engine/keyframed_path.h"
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

bool has_memory(const Island& island, std::int32_t slot) {
  const std::int64_t step = island.w->envs[island.env].step;
  return step > 0 && slot < island.w->sizes.world_slot() &&
         island.body_memory[slot].next_step == step && island.w->bodies[slot].rebuilt != teleported;
}

bool is_character(const Island& island, std::int32_t slot) {
  return slot < island.w->sizes.world_slot() && is_mover(*island.w, slot % island.w->sizes.bodies);
}

/// A character moves once all else has, so deformables see it one step late.
Posed prescribed_pose(const Island& island, std::int32_t slot, double time) {
  const Contacts& w = *island.w;
  const Body& body = w.bodies[slot];
  const double share = time / w.settings.dt;
  const Quatd first = normalized(to_double(body.motion.orientation));
  if (is_character(island, slot)) {
    const Vec3d before =
        has_memory(island, slot) ? island.body_memory[slot].linear.lag : body.center;
    return {before + (body.center - before) * share, first};
  }
  if (body.type == BodyType::kinematic && w.body_params[slot].keyframes.count > 0)
    return KeyframedPath(w, slot).pose(time);
  if (body.type == BodyType::kinematic || (island.is_forecast && body.type == BodyType::dynamic)) {
    return {body.center + to_double(body.motion.velocity) * time,
            from_rotation_vector(to_double(body.motion.angular_velocity) * time) * first};
  }
  if (body.type != BodyType::dynamic || w.awake[slot] == 0) return {body.center, first};
  const Vec3d turn = rotation_vector(to_double(w.orientations[slot]) * conjugate(first));
  return {body.center + to_double(w.delta_poses[slot].linear) * share,
          from_rotation_vector(turn * share) * first};
}

Mover& add_mover(Island& island, std::int32_t slot, bool is_solved) {
  const Body& body = island.w->bodies[slot];
  Blocks& blocks = island.s.blocks;
  const std::int32_t block = blocks.size();
  for (auto* list :
       {&blocks.start, &blocks.now, &blocks.safe, &blocks.velocity, &blocks.base, &blocks.drift})
    list->resize(block + 2);
  blocks.history.resize(block + 2);
  blocks.start_orientation.resize(block + 2, Quatd::identity());
  blocks.orientation.resize(block + 2, Quatd::identity());
  blocks.lever.insert(blocks.lever.end(), {0.0, clamp(double{body.radius}, 1e-3, 1e3)});
  blocks.fixed.resize(block + 2, is_solved ? 0 : 1);
  island.rigid.mover_of_slot[slot] = static_cast<std::int32_t>(island.rigid.movers.size());
  return island.rigid.movers.emplace_back(Mover{
      slot, block, is_solved, body.type == BodyType::dynamic || body.type == BodyType::kinematic});
}

/// Wheels and the joints of plug-ins have no rows here, so a body with those keeps the mean force
/// that the rigid solver found for it.
bool has_foreign_rows(const Island& island, std::int32_t slot) {
  const Contacts& w = *island.w;
  if (w.sizes.features.mixes_methods && w.method_needs[slot].passes != 0) return true;
  return std::ranges::any_of(island.rigid.joints, [&](const SolvedJoint& own) {
    const JointConstraint& joint = w.joint_constraints[own.index];
    return joint.given != nullptr && (joint.body_a == slot || joint.body_b == slot);
  });
}

Mat3d world_inertia(const Island& island, const Mover& mover) {
  const Mat3d rotation = to_matrix(island.s.blocks.orientation[mover.block + 1]);
  return rotation * mover.inertia * transposed(rotation);
}

void load_solved_body(Island& island, Mover& mover) {
  const Contacts& w = *island.w;
  const Body& body = w.bodies[mover.slot];
  Blocks& blocks = island.s.blocks;
  const std::int32_t block = mover.block;
  // A robot's link may have no mass, or none about an axis.
  const double least = w.body_params[mover.slot].articulated
                           ? 1e-4 * max(w.body_params[mover.slot].mean_link_mass, 1e-2F)
                           : 0;
  const double lever = blocks.lever[block + 1];
  mover.mass = max(double{body.mass}, least);
  mover.inertia =
      to_double(to_matrix(body.inertia)) + diagonal_matrix(1e-2 * least * lever * lever);
  mover.force = to_double(w.envs[island.env].gravity) * (double{body.mass} * body.gravity_scale) +
                to_double(body.motion.force);
  mover.torque = to_double(body.motion.torque);
  blocks.start[block] = body.center;
  blocks.orientation[block + 1] = blocks.start_orientation[block + 1] =
      normalized(to_double(body.motion.orientation));
  blocks.velocity[block] = to_double(body.motion.velocity);
  blocks.velocity[block + 1] = to_double(body.motion.angular_velocity);
  island.s.heaviest = max(island.s.heaviest, mover.mass);
  if (island.is_forecast) {
    if (has_foreign_rows(island, mover.slot)) mover.force = mover.torque = {};
    return;
  }

  const Vec3d linear =
      (to_double(w.solver_bodies[mover.slot].linear) - blocks.velocity[block]) / w.settings.dt;
  const Vec3d angular =
      (to_double(w.solver_bodies[mover.slot].angular) - blocks.velocity[block + 1]) / w.settings.dt;
  if (has_foreign_rows(island, mover.slot)) {
    mover.force = linear * mover.mass;
    mover.torque = world_inertia(island, mover) * angular;
  }
  if (has_memory(island, mover.slot)) {
    blocks.history[block] = island.body_memory[mover.slot].linear;
    blocks.history[block + 1] = island.body_memory[mover.slot].angular;
  } else if (w.envs[island.env].step == 0) {
    const Vec3d falling = scaled(to_double(w.envs[island.env].gravity * body.gravity_scale),
                                 to_double(free_axes(w.body_params[mover.slot].locked_axes)));
    blocks.history[block] = {falling / 2, falling};
  } else if (length(linear) < 1.5 * length(mover.force) / mover.mass) {  // It had no impact.
    blocks.history[block] = {linear / 2, linear};
    blocks.history[block + 1] = {angular / 2, angular};
  }
}

/// A locked axis is all but infinitely heavy.
Mat3d lock_mass(std::uint32_t bits, double mass) {
  constexpr double heavy = 1e12;
  const Vec3d locked = (Vec3d{1, 1, 1} - to_double(free_axes(bits))) * (heavy * mass);
  return Mat3d::diagonal(locked);
}

}  // namespace

std::int32_t mover_for(Island& island, std::int32_t slot) {
  if (const auto found = island.rigid.mover_of_slot.find(slot);
      found != island.rigid.mover_of_slot.end())
    return found->second;
  move_prescribed(island, add_mover(island, slot, false));
  return static_cast<std::int32_t>(island.rigid.movers.size()) - 1;
}

void load_bodies(Island& island, std::span<const std::int32_t> solved) {
  island.rigid = {};
  for (const std::int32_t slot : solved) add_mover(island, slot, true);
  island.unknowns = island.s.blocks.size();
  std::vector<std::int32_t> contacts;
  std::vector<std::int32_t> joints;
  island.graph->constraints_of(solved, contacts, joints);
  for (const std::int32_t slot : contacts) island.rigid.pairs.push_back({slot});
  load_joints(island, joints);
  for (std::size_t i = 0; i < solved.size(); ++i) load_solved_body(island, island.rigid.movers[i]);
}

void move_prescribed(Island& island, const Mover& mover) {
  Substep& s = island.s;
  Blocks& blocks = s.blocks;
  const Posed first = prescribed_pose(island, mover.slot, island.time);
  const Posed last = mover.moves ? prescribed_pose(island, mover.slot, island.time + s.h) : first;
  blocks.start[mover.block] = first.position;
  blocks.now[mover.block] = last.position;
  blocks.start_orientation[mover.block + 1] = first.orientation;
  blocks.orientation[mover.block + 1] = last.orientation;
  blocks.start[mover.block + 1] = {};
  blocks.now[mover.block + 1] =
      mover.moves ? rotation_vector(last.orientation * conjugate(first.orientation)) : Vec3d{};
  for (const std::int32_t block : {mover.block, mover.block + 1}) {
    const Vec3d moved = blocks.now[block] - blocks.start[block];
    blocks.safe[block] = blocks.start[block] + moved * island.safe_share;
    blocks.drift[block] = blocks.velocity[block] = moved / s.h;
    blocks.base[block] = blocks.now[block] - blocks.velocity[block] * s.beta;
  }
}

void add_bodies(Island& island) {
  Substep& s = island.s;
  for (const Mover& mover : island.rigid.movers) {
    if (!mover.is_solved) break;
    const Body& body = island.w->bodies[mover.slot];
    const BodyParams& params = island.w->body_params[mover.slot];
    const auto add = [&](std::int32_t block, const Mat3d& mass, const Mat3d& locks, float decay,
                         const Vec3d& load) {
      const double damping = damping_exponent(decay) / island.w->settings.h;
      const Vec3d velocity = s.velocity(block);
      s.system.forces[block] +=
          load - mass * ((velocity - s.blocks.drift[block]) / s.beta + velocity * damping) -
          locks * (s.blocks.now[block] - s.blocks.start[block]) / (s.beta * s.beta);
      s.system.add(block, block, (mass * (1 + damping * s.beta) + locks) * (1 / (s.beta * s.beta)));
    };
    const Mat3d inertia = world_inertia(island, mover);
    const Vec3d spin = s.velocity(mover.block + 1);
    const bool is_gyroscopic = params.articulated || body.free_motion.inertia_shape.xx > 0;
    const double lever = s.blocks.lever[mover.block + 1];
    add(mover.block, diagonal_matrix(mover.mass), lock_mass(params.locked_axes, island.s.heaviest),
        body.free_motion.linear_decay, mover.force);
    add(mover.block + 1, inertia,
        lock_mass(params.locked_axes >> 3, island.s.heaviest * lever * lever),
        body.free_motion.angular_decay,
        mover.torque - (is_gyroscopic ? cross(spin, inertia * spin) : Vec3d{}));
  }
}

void add_point_terms(const Island& island, const Mover& mover, const Vec3d& point, double sign,
                     std::vector<Term>& terms) {
  if (!mover.moves) return;
  terms.push_back({mover.block, false, sign, {}});
  terms.push_back({mover.block + 1, true, sign, point - island.s.blocks.now[mover.block]});
}

void note_touched(Island& island, const Mover& mover) {
  if (mover.is_solved || !island.takes_more_bodies || !island.graph->is_solvable(mover.slot))
    return;
  if (std::ranges::count(island.wanted, mover.slot) == 0) island.wanted.push_back(mover.slot);
}

bool is_debris(const Island& island, std::int32_t slot) {
  const Contacts& w = *island.w;
  const auto assembly_of = [&](std::int32_t body) {
    return assembly_at(w, island.env, body % w.sizes.bodies);
  };
  const auto found = island.rigid.mover_of_slot.find(slot);
  if (found == island.rigid.mover_of_slot.end() || !island.rigid.movers[found->second].is_solved ||
      assembly_of(slot) < 0)
    return false;
  return std::ranges::any_of(
             island.members,
             [&](const Member& member) { return member.own.mass > 2 * w.bodies[slot].mass; }) &&
         std::ranges::any_of(island.rigid.movers, [&](const Mover& other) {
           return other.is_solved && other.slot != slot &&
                  assembly_of(other.slot) == assembly_of(slot);
         });
}

Posed pose_in(const Island& island, const Mover& mover, const std::vector<Vec3d>& state) {
  return {state[mover.block], from_rotation_vector(state[mover.block + 1]) *
                                  island.s.blocks.start_orientation[mover.block + 1]};
}

Posed shape_pose(const Body& body, const Collider& collider, const Posed& pose) {
  const Quatd orientation = normalized(pose.orientation * to_double(collider.pose.orientation));
  return {transform(pose, to_double(collider.pose.position) - to_double(body.local_center)) -
              rotate(orientation, to_double(collider.center)),
          orientation};
}

void commit_bodies(const Island& island, BodyMemory* memory) {
  const Contacts& w = *island.w;
  const Blocks& blocks = island.s.blocks;
  for (const Mover& mover : island.rigid.movers) {
    const std::int32_t slot = mover.slot;
    if (!mover.is_solved) break;
    const std::uint32_t locks = w.body_params[slot].locked_axes;
    w.delta_poses[slot].linear =
        scaled(to_float(blocks.start[mover.block] - w.bodies[slot].center), free_axes(locks));
    if (locks >> 3 != 7) w.orientations[slot] = to_float(blocks.start_orientation[mover.block + 1]);
    w.solver_bodies[slot].linear = scaled(to_float(blocks.velocity[mover.block]), free_axes(locks));
    w.solver_bodies[slot].angular =
        scaled(to_float(blocks.velocity[mover.block + 1]), free_axes(locks >> 3));
    if (w.paths.size > 0) w.paths[slot].count = 0;
    memory[slot] = {blocks.history[mover.block], blocks.history[mover.block + 1],
                    w.envs[island.env].step + 1};
  }
}

}  // namespace kiln::elastic

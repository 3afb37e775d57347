// Loads the bonds of fractured bodies, breaks those that are overloaded, and splits islands.
#include "simulate/destruction/loads.h"
#include "simulate/destruction/stress.h"
#include "simulate/rigid/row_result.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

/// A contact that closes faster than this is an impact; a slower one is a resting load [m/s].
constexpr float impact_speed = 0.25F;

KILN_HOST_DEVICE void load_chunks_by_contact(const Arrays& w, std::int32_t row) {
  const RowEnds& ends = w.row_ends[row];
  if (ends.contact < 0) return;
  const RowResult result(w, row);
  if (!(result.push.x > 0)) return;
  const auto velocity = [&](BodyEnd end) {
    const Motion<float>& motion = w.bodies[slot_of(end)].motion;
    return Twist<float>{motion.velocity, motion.angular_velocity, {}};
  };
  const Link& link = w.links[ends.contact];
  const Vec3f opening = result.frame.opening(velocity(link.body_a), velocity(link.body_b));
  const bool impact = -dot(opening, result.push) > impact_speed * result.push.x;

  const Contact& contact = w.contacts[ends.contact];
  const std::int32_t env = contact.collider_a / w.sizes.colliders;
  const Vec3f linear = result.frame.normal * result.push.x + result.friction_impulse();
  const Vec3f angular = result.angular_impulse();
  add_chunk_load(w, env, w.colliders[contact.collider_a].column, result.frame.arm_a, -linear,
                 -angular, impact);
  add_chunk_load(w, env, w.colliders[contact.collider_b].column, result.frame.arm_b, linear,
                 angular, impact);
}

KILN_HOST_DEVICE void load_chunks_by_joint(const Arrays& w, std::int32_t joint) {
  const JointWork& work = w.joint_work[joint];
  if (is_empty(work.rows)) return;
  const Twist<float>& total = w.joint_tallies[joint].total;
  const std::int32_t env = joint / w.sizes.joints;
  const Vec3f arm_b = rotate(w.bodies[slot_of(work.body_b)].motion.orientation, work.anchors.b);
  add_chunk_load(w, env, w.joint_params[joint].body_a, work.anchors.offset + arm_b, -total.linear,
                 -total.angular, false);
  add_chunk_load(w, env, w.joint_params[joint].body_b, arm_b, total.linear, total.angular, false);
}

/// Turns this step's impulses into each chunk's `force`. On an island that was hit, what exceeds
/// the resting load acts over the material's impact time, so that breaking does not depend on dt.
KILN_HOST_DEVICE void gather_applied_loads(const Destructible& d) {
  d.for_chunks([&](std::int32_t chunk) {
    ChunkWork& island = d.work(d.carrier(chunk));
    if (d.carrier(chunk) == chunk) {
      island.impacted = 0;
      island.net_load = {};
    }
    island.impacted |= d.w.chunk_loads[d.slot(chunk)].impacted;
  });
  d.for_chunks([&](std::int32_t chunk) {
    ChunkState& state = d.state(chunk);
    ChunkWork& island = d.work(d.carrier(chunk));
    const Body& body = d.body(d.carrier(chunk));
    const Screw impulse = load_impulse(d.w.chunk_loads[d.slot(chunk)], state.load_scale);
    if (island.impacted == 0 && body.asleep == 0) state.resting_load = impulse;
    Screw force = state.resting_load * (1 / d.w.settings.dt);
    if (island.impacted != 0) {
      force = force + (impulse + state.resting_load * -1) * (1.0 / d.params.impact_time);
    }
    const Vec3d arm = to_double(d.column(chunk).center_of_mass) - to_double(body.local_center);
    island.net_load =
        island.net_load + Screw{force.linear, force.angular + cross(arm, force.linear)};
    d.work(chunk).force = force;
  });
}

/// A pinned island carries its weight. A free one accelerates instead, and its bonds carry only
/// what each chunk needs to keep up (inertia relief).
KILN_HOST_DEVICE void add_body_loads(const Destructible& d) {
  d.for_chunks([&](std::int32_t chunk) {
    const Body& body = d.body(d.carrier(chunk));
    const BodyParams& own = d.column(chunk);
    const Quatd q = to_double(body.motion.orientation);
    Screw& force = d.work(chunk).force;
    if (body.type != BodyType::dynamic) {
      force.linear +=
          unrotate(q, to_double(d.w.envs[d.env].gravity)) * (own.mass * body.gravity_scale);
      return;
    }
    const Screw& net = d.work(d.carrier(chunk)).net_load;
    const Mat3d inertia = to_double(to_matrix(body.inertia));
    const Vec3d spin = unrotate(q, to_double(body.motion.angular_velocity));
    const Vec3d spin_rate = inverse(inertia) * (net.angular - cross(spin, inertia * spin));
    const Vec3d arm = to_double(own.center_of_mass) - to_double(body.local_center);
    const Mat3d own_inertia = to_double(own.inertia);
    force.linear -=
        (net.linear / body.mass + cross(spin_rate, arm) + cross(spin, cross(spin, arm))) * own.mass;
    force.angular -= own_inertia * spin_rate + cross(spin, own_inertia * spin);
  });
}

/// Returns whether any broke.
KILN_HOST_DEVICE bool break_overloaded_bonds(const Destructible& d) {
  d.for_chunks([&](std::int32_t chunk) {
    d.work(chunk).broken_area = 0;
    d.work(chunk).broken_overload = 0;
  });
  bool broke = false;
  d.for_bonds([&](const BondParams& bond, std::int32_t index) {
    const Vec3d stress = bond_stress(d, bond, index);
    d.w.bonds[index].stress = to_float(stress);
    const double overload =
        max(max(stress.x / d.params.compression_strength, stress.y / d.params.tension_strength),
            stress.z / d.params.shear_strength);
    if (!(overload > 1)) return;
    d.w.bonds[index].health = 0;
    ChunkWork& island = d.work(d.carrier(bond.body_a));
    island.broken_area += bond.area;
    island.broken_overload += bond.area * overload;
    broke = true;
  });
  return broke;
}

/// The solver stopped an island as a whole, with more impulse than its broken bonds could pass on.
/// One that split keeps only their share, so its pieces fly on and meet the obstacle themselves.
KILN_HOST_DEVICE void mark_split_islands(const Destructible& d) {
  find_islands(d);
  d.for_chunks([&](std::int32_t chunk) {
    const std::int32_t carrier = d.carrier(chunk);
    ChunkWork& island = d.work(carrier);
    const bool came_loose = d.body(carrier).type == BodyType::fixed && island.pinned == 0;
    if (island.split != 0 || (d.work(chunk).parent == carrier && !came_loose)) return;
    island.split = 1;
    atomic_set(d.w.counters[Counter::split], 1);
    if (island.impacted == 0) return;
    island.carried_share = static_cast<float>(island.broken_area / island.broken_overload);
    d.w.kept_impulse[d.slot(carrier)].lower_to(island.carried_share);
  });
}

KILN_HOST_DEVICE void load_destructible(const Arrays& w, std::int32_t index) {
  const Destructible d(w, index);
  if (w.envs[d.env].running == 0) return;
  d.for_chunks([&](std::int32_t chunk) {
    d.work(chunk).split = 0;
    d.work(chunk).carried_share = 1;
  });
  bool loaded = false;
  for (std::int32_t i = d.params.bonds.first; i < d.params.bonds.end(); ++i) {
    BondState& bond = w.bonds[d.env * w.sizes.bonds + i];
    if (bond.health == 0) {
      bond.stress = {};
    } else if (d.body(d.carrier(w.bond_params[d.env * w.sizes.bonds + i].body_a)).asleep == 0) {
      loaded = true;
    }
  }
  if (loaded) {
    gather_applied_loads(d);
    add_body_loads(d);
    assemble_stiffness(d);
    solve_equilibrium(d);
    if (break_overloaded_bonds(d)) mark_split_islands(d);
  }
  d.for_chunks([&](std::int32_t chunk) { w.chunk_loads[d.slot(chunk)] = {}; });
}

/// What hit an island that split is slowed only by the share that the bonds carried.
KILN_HOST_DEVICE void spare_impactor(const Arrays& w, std::int32_t row) {
  const RowEnds& ends = w.row_ends[row];
  if (ends.contact < 0 || !(RowResult(w, row).push.x > 0)) return;
  const auto spare = [&](BodyEnd island, BodyEnd impactor) {
    if (!is_writable(impactor) || w.chunks[slot_of(island)].load_scale == 0) return;
    w.kept_impulse[impactor].lower_to(w.chunk_work[slot_of(island)].carried_share);
  };
  spare(w.links[ends.contact].body_a, w.links[ends.contact].body_b);
  spare(w.links[ends.contact].body_b, w.links[ends.contact].body_a);
}

KILN_HOST_DEVICE void split_destructible(const Arrays& w, std::int32_t index) {
  const Destructible d(w, index);
  if (w.envs[d.env].running != 0) rebuild_islands(d);
}

Items all_destructibles(const Executor& run) {
  return Items::fixed(run.data().sizes.envs * run.data().sizes.destructibles);
}

}  // namespace

void load_bonds(Executor& run) {
  if (run.data().sizes.destructibles == 0) return;
  run.for_each<load_chunks_by_contact>(all_rows(), Cost::light);
  run.for_each<load_chunks_by_joint>(all_joints(run), Cost::light);
  run.for_each<load_destructible>(all_destructibles(run), Cost::huge);
  run.when(Counter::split, [&] { run.for_each<spare_impactor>(all_rows(), Cost::light); });
}

void split_islands(Executor& run) {
  run.when(Counter::split,
           [&] { run.for_each<split_destructible>(all_destructibles(run), Cost::huge); });
}

}  // namespace kiln

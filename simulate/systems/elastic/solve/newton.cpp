// One sub-step h of an island, by the backward differentiation formula of second order (BDF2):
//
//   v = (x - base) / beta,      M (v - drift) / beta = f(x, v),      beta = 2 h / 3
//   base = x_0 + (x_0 - x_-1) / 3,      drift = v_0 + (v_0 - v_-1) / 3
//
// It is L-stable, so a mode that is faster than the sub-step settles to its static shape, and the
// cost does not depend on the stiffness. Newton's method solves it, for elements, contacts, joints
// and bodies together. Its iterate is free to cross. A safe state follows it as far as continuous
// collision detection allows, and the sub-step stands only once the two agree.
#include "simulate/engine/keyframes.h"
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

void turn_block(Blocks& blocks, std::int32_t block, const Vec3d& turn) {
  blocks.orientation[block] = normalized(from_rotation_vector(turn) * blocks.orientation[block]);
  blocks.now[block] =
      rotation_vector(blocks.orientation[block] * conjugate(blocks.start_orientation[block]));
}

/// The first iterate keeps the last acceleration. Backward Euler has beta = h, and no history.
void predict(Island& island) {
  Substep& s = island.s;
  Blocks& blocks = s.blocks;
  island.safe_share = 0;
  for (std::int32_t i = 0; i < island.unknowns; ++i) {
    const History& history = blocks.history[i];
    blocks.base[i] = blocks.start[i] + (blocks.velocity[i] - history.lag * s.h) * (s.h / 3);
    blocks.drift[i] = blocks.velocity[i] + history.acceleration * (s.h / 3);
    if (island.is_forecast) blocks.base[i] = blocks.start[i];
    blocks.now[i] = blocks.safe[i] = blocks.start[i];
  }
  for (const Mover& mover : island.rigid.movers) {
    if (!mover.is_solved) move_prescribed(island, mover);
  }
  for (Member& member : island.members) {
    damp_deformation(member, s);
    if (!member.own.cloth.membranes.empty()) begin_membranes(member, s);
  }
  collide_rigid_pairs(island);
  for (std::int32_t i = 0; i < island.unknowns; ++i) {
    blocks.now[i] =
        blocks.base[i] + (blocks.drift[i] + blocks.history[i].acceleration * s.beta) * s.beta;
    if (blocks.lever[i] == 0) continue;
    blocks.orientation[i] = blocks.start_orientation[i];
    turn_block(blocks, i, blocks.now[i]);
  }
}

void add_member(const Island& island, Member& member, Substep& s) {
  const Deformable& own = member.own;
  const RigidMotion& applied = member.acceleration;
  const Vec3d gravity = to_double(island.w->envs[island.env].gravity) + applied.velocity;
  const double rate = 1 / s.beta;
  for (std::int32_t i = 0; i < own.blocks(); ++i) {
    const std::int32_t block = member.first + i;
    const Vec3d velocity = (s.blocks.now[block] - s.blocks.base[block]) * rate;
    s.system.forces[block] +=
        ((i < own.nodes ? gravity + cross(applied.spin, s.blocks.now[block] - applied.center)
                        : Vec3d{}) -
         (velocity - s.blocks.drift[block]) * rate - velocity * own.damping) *
        own.masses[i];
    s.system.add(block, block, diagonal_matrix(own.masses[i] * (rate + own.damping) * rate));
  }
  if (!island.is_forecast) add_fluid_loads(member, (island.time + s.h) / island.w->settings.dt, s);
  if (own.kind == Kind::cloth) add_cloth(member, s);
  if (own.kind == Kind::solid) add_solid(member, s);
  if (own.kind == Kind::rod) add_rod(member, s);
}

void assemble(Island& island) {
  Substep& s = island.s;
  s.system.fixed = s.blocks.fixed.data();
  s.system.forces.assign(s.blocks.size(), {});
  s.system.matrix.set_zero();
  s.impacts.all.clear();
  s.impacts.terms.clear();
  for (Member& member : island.members) add_member(island, member, s);
  add_bodies(island);
  add_joints(island);
  add_ties(island);
  add_contacts(island.contacts, s);
}

/// Where the exact matrix is indefinite, as in buckling, a definite bound on it takes over.
bool find_step(Island& island) {
  LinearSystem& system = island.s.system;
  assemble(island);
  while (!factor_matrix(island)) {
    if (!system.is_exact) return false;
    system.is_exact = false;
    assemble(island);
  }
  solve_system(island);
  return true;
}

/// Contacts come and go, and friction turns, so the iterate may swing about the answer. Then it
/// takes only a part of each step, by Aitken's rule: Irons and Tuck 1969, "A Version of the Aitken
/// Accelerator for Computer Iteration".
void choose_relaxation(Island& island, int iteration) {
  constexpr int full_steps = 3;
  constexpr double least = 0.3;
  Substep& s = island.s;
  double along = 0;
  double square = 0;
  island.last_step.resize(island.unknowns);
  for (std::int32_t i = 0; i < island.unknowns; ++i) {
    const Vec3d step = s.system.forces[i] * (s.blocks.lever[i] > 0 ? s.blocks.lever[i] : 1);
    const Vec3d change = island.last_step[i] - step;
    along += dot(island.last_step[i], change);
    square += length_squared(change);
    island.last_step[i] = step;
  }
  const bool swings = iteration >= full_steps && along > 0 && along < 0.7 * square;
  s.relaxation = iteration < full_steps ? 1
                 : swings               ? max(s.relaxation * along / square, least)
                                        : min(2 * s.relaxation, 1.0);
}

struct StepSize {
  double distance = 0;  ///< The farthest that a block has moved [m].
  double mean = 0;      ///< The root mean square of the same, in the worst member or body [m].
  double travel = 0;    ///< The same since the sub-step began [m].
  double angle = 0;     ///< The most that one has turned since then [rad].
};

StepSize take_step(Island& island) {
  Substep& s = island.s;
  Blocks& blocks = s.blocks;
  s.mismatch = 0;
  for (Member& member : island.members) {
    if (member.own.kind == Kind::cloth) follow_cloth(member, s);
    if (member.own.kind == Kind::solid) follow_solid(member, s);
    if (member.own.kind == Kind::rod) follow_rod(member, s);
  }
  follow_joints(island);
  follow_ties(island);
  follow_contacts(island.contacts, s);
  StepSize squares;
  double sum = 0;
  for (std::int32_t i = 0; i < island.unknowns; ++i) {
    const Vec3d& step = s.system.forces[i];
    const double scale = blocks.lever[i] > 0 ? blocks.lever[i] * blocks.lever[i] : 1;
    sum += length_squared(step);
    if (!(sum < 1e20)) return {1e30, 1e30, 1e30, 1e30};
    if (blocks.lever[i] > 0) {
      squares.angle = max(squares.angle, length_squared(blocks.now[i] + step));
      turn_block(blocks, i, step * s.relaxation);
    } else {
      blocks.now[i] += step * s.relaxation;
    }
    squares.distance = max(squares.distance, length_squared(step) * scale);
    if (i >= island.own_blocks) squares.mean = max(squares.mean, length_squared(step) * scale);
    squares.travel = max(squares.travel, length_squared(blocks.now[i] - blocks.start[i]) * scale);
  }
  for (const Member& member : island.members) {
    double own = 0;
    for (std::int32_t i = member.first; i < member.first + member.own.nodes; ++i)
      own += length_squared(s.system.forces[i]);
    squares.mean = max(squares.mean, own / member.own.nodes);
  }
  return {sqrt(squares.distance), sqrt(squares.mean), sqrt(squares.travel), sqrt(squares.angle)};
}

struct ContactErrors {
  double safe_share;
  double depth;  ///< Over the contact's range.
};

ContactErrors update_contacts(Island& island) {
  ContactSet& contacts = island.contacts;
  Blocks& blocks = island.s.blocks;
  island.last_rows.clear();
  for (const ContactRow& row : contacts.all) island.last_rows.push_back(row.state);
  const double share = find_contacts(island);
  island.safe_share += share * (1 - island.safe_share);
  for (std::int32_t i = 0; i < blocks.size(); ++i)
    blocks.safe[i] =
        share == 1 ? blocks.now[i] : blocks.safe[i] + (blocks.now[i] - blocks.safe[i]) * share;
  add_rigid_rows(island);
  add_limit_rows(island);
  const auto by_key = [](const RowState& a, const RowState& b) { return a.key < b.key; };
  if (!std::ranges::is_sorted(island.last_rows, by_key))
    std::ranges::stable_sort(island.last_rows, by_key);
  return {share, resume_contacts(contacts, island.start_rows, island.last_rows, island.s)};
}

}  // namespace

bool linearise_step(Island& island) {
  Substep& s = island.s;
  s.h = s.beta = island.w->settings.dt;
  std::ranges::fill(s.blocks.history, History{});
  for (Member& member : island.members) member.start_state = member.state;
  predict(island);
  island.contacts.clear();
  s.system.is_exact = true;
  update_contacts(island);
  return find_step(island);
}

int solve_substep(Island& island) {
  constexpr int most_iterations = 30;
  constexpr int hopeless_iterations = 7;
  constexpr double most_angle = 1.2;  // rad
  constexpr double peak_ratio = 10;   // Of the worst block's or element's error to the mean.
  Substep& s = island.s;
  const double tolerance = island.w->settings.tolerance;
  const double precision = tolerance * island.resolved_length;
  predict(island);
  island.contacts.clear();
  s.system.is_exact = true;
  bool has_settled = false;
  double least_mean = 1e300;
  for (int iteration = 0;; ++iteration) {
    const ContactErrors errors = update_contacts(island);
    if (!island.wanted.empty()) return 0;
    if (has_settled && errors.safe_share == 1 && errors.depth < max(s.beta / s.nominal_beta, 0.3))
      return iteration;
    if (iteration == most_iterations || !find_step(island)) return 0;
    keep_bag_volumes(island);
    choose_relaxation(island, iteration);
    const StepSize size = take_step(island);
    least_mean = min(least_mean, size.mean);
    if (!(size.angle < most_angle && size.distance < 1e9) ||
        (iteration >= hopeless_iterations && least_mean > 10 * precision))
      return 0;
    // Wrinkles may snap to and fro for ever, so the bounds widen a little with each iteration.
    const double widening = 1 + 0.1 * iteration;
    // A slow motion needs the same relative precision as a fast one.
    const double allowed = min(precision, 0.1 * size.travel + 0.01 * precision) * widening;
    has_settled = size.mean < allowed && size.distance < peak_ratio * allowed &&
                  s.mismatch < peak_ratio * tolerance * island.smallest * widening;
  }
}

}  // namespace kiln::elastic

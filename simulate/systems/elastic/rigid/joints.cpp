// The joints of solved bodies, robots' among them. Locks are stiff springs, hard limits follow the
// law of contact, and drives and dampers are implicit.
#include "simulate/solvers/adaptive/joint_pose.h"
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

using adaptive::JointPose;

double rate_in(const ScalarRow& row, auto of) {
  double sum = 0;
  for (int k = 0; k < row.count; ++k) sum += dot(row.rates[k], of(row.blocks[k]));
  return sum;
}

std::uint64_t axis_key(const Island& island, const SolvedAxis& axis, int part) {
  return key_of({-2, axis.index % island.w->sizes.axis_constraints, part});
}

/// A joint at Newton's iterate.
struct JointAt {
  JointAt(const Island& own_island, std::int32_t number)
      : island(own_island),
        s(island.s),
        own(island.rigid.joints[number]),
        joint(island.w->joint_constraints[own.index]),
        a(island.rigid.movers[island.rigid.mover_of_slot.at(slot_of(joint.body_a))]),
        b(island.rigid.movers[island.rigid.mover_of_slot.at(slot_of(joint.body_b))]),
        pose(pose_with(s.blocks.now, s.blocks.orientation)),
        lever(min(s.blocks.lever[(b.is_solved ? b : a).block + 1], 10.0)) {}

  JointPose pose_with(const std::vector<Vec3d>& positions,
                      const std::vector<Quatd>& orientations) const {
    JointPose result;
    adaptive::set_joint_pose(joint, {positions[a.block], orientations[a.block + 1], {}},
                             {positions[b.block], orientations[b.block + 1], {}}, result);
    return result;
  }

  void extend(ScalarRow& row, const Jacobian<double>& jacobian, double factor) const {
    const auto add = [&](std::int32_t block, const Vec3d& rate) {
      int k = 0;
      while (k < row.count && row.blocks[k] != block) ++k;
      if (rate == Vec3d{}) return;
      row.rates[k] = (k < row.count ? row.rates[k] : Vec3d{}) + rate * factor;
      row.blocks[k] = block;
      row.count = max(row.count, k + 1);
    };
    add(a.block, -jacobian.linear);
    add(a.block + 1, -jacobian.angular_a);
    add(b.block, jacobian.linear);
    add(b.block + 1, jacobian.angular_b);
  }

  ScalarRow row_of(const Jacobian<double>& jacobian) const {
    ScalarRow row;
    extend(row, jacobian, 1);
    return row;
  }
  const AxisConstraint& law(const SolvedAxis& axis) const {
    return island.w->axis_constraints[axis.index];
  }
  Jacobian<double> jacobian(const SolvedAxis& axis) const {
    return adaptive::coordinate_row(joint, pose, pose, law(axis).coordinate);
  }
  double moved(const SolvedAxis& axis) const {
    return rate_in(row_of(jacobian(axis)),
                   [&](std::int32_t block) { return s.blocks.now[block] - s.blocks.start[block]; });
  }
  double position(const SolvedAxis& axis) const {
    return adaptive::coordinate_value(pose, law(axis).coordinate, axis.position + moved(axis));
  }
  double lever_of(int coordinate) const { return adaptive::is_angle(coordinate) ? lever : 1; }

  /// Roughly what the coordinate moves [kg or kg m^2].
  double inertia(const SolvedAxis& axis) const {
    if (law(axis).inertia > 0) return law(axis).inertia;
    const Vec3d about = jacobian(axis).angular_b;
    double mobility = 0;
    for (const auto& [mover, arm] : {std::pair{&a, pose.arm_a}, {&b, pose.arm_b}}) {
      if (!mover->is_solved) continue;
      const Vec3d local = unrotate(s.blocks.orientation[mover->block + 1], about);
      mobility += 1 / (adaptive::is_angle(law(axis).coordinate)
                           ? dot(local, mover->inertia * local) +
                                 mover->mass * length_squared(cross(arm, about))
                           : mover->mass);
    }
    return 1 / mobility;
  }

  const Island& island;
  const Substep& s;
  const SolvedJoint& own;
  const JointConstraint& joint;
  const Mover &a, &b;
  JointPose pose;
  double lever;
};

bool has_soft_limits(const AxisConstraint& law) {
  return law.limit_stiffness > 0 || law.limit_damping > 0;
}

class JointRows {
 public:
  JointRows(Island& island, std::int32_t number)
      : island_(island), number_(number), at_(island, number), stiff_(rigid_stiffness(island)) {}

  void add() {
    const JointPose start = at_.pose_with(at_.s.blocks.start, at_.s.blocks.start_orientation);
    for (int k = 0; k < lockable_coordinates; ++k) {
      if (!adaptive::is_locked(at_.joint, k)) continue;
      // A gap that the scene began with is closed slowly.
      const double before = adaptive::lock_error(at_.joint, start, k);
      const double most = 0.1 * at_.s.h / at_.lever_of(k);
      const double error =
          adaptive::lock_error(at_.joint, at_.pose, k) - (before - clamp(before, -most, most));
      hold(JointRow::Kind::lock, adaptive::lock_row(at_.joint, at_.pose, at_.pose, k), k, error);
    }
    for (std::int32_t i = 0; i < at_.joint.axes.count; ++i) add_axis(at_.own.first_axis + i);
    LinearSystem& system = island_.s.system;
    system.add(at_.a.block + 1, at_.a.block + 1, arm_stiffness(at_.pose.arm_a, -at_.own.force));
    system.add(at_.b.block + 1, at_.b.block + 1, arm_stiffness(at_.pose.arm_b, at_.own.force));
  }

 private:
  JointRow& add_row(JointRow::Kind kind, const Jacobian<double>& jacobian, int coordinate,
                    double force, double stiffness) {
    const bool is_angle = adaptive::is_angle(coordinate);
    return island_.rigid.joint_rows.emplace_back(
        JointRow{at_.row_of(jacobian), kind, number_, axis_,
                 is_angle ? jacobian.angular_b : jacobian.linear, is_angle, force, stiffness, 0});
  }

  JointRow& hold(JointRow::Kind kind, const Jacobian<double>& jacobian, int coordinate,
                 double error) {
    const double stiffness = stiff_ * at_.lever_of(coordinate) * at_.lever_of(coordinate);
    return add_row(kind, jacobian, coordinate, -stiffness * error, stiffness);
  }

  /// As friction does in contact/contact.h. `share` is the last force over its bound.
  static void bound(JointRow& row, double most, double share) {
    row.bound = most;
    if (!(abs(row.force) > most)) return;
    row.stiffness *= most / abs(row.force) * (1 - 0.9999 * (row.force > 0 ? share : -share));
    row.force = clamp(row.force, -most, most);
  }

  void add_mimic(const AxisConstraint& law, const Jacobian<double>& jacobian, double position) {
    const auto& axes = island_.rigid.axes;
    const auto leader = std::ranges::find(axes, law.leader, &SolvedAxis::index);
    if (leader == axes.end()) return;
    const auto& joints = island_.rigid.joints;
    const auto joint = std::ranges::find(joints, at_.law(*leader).joint, &SolvedJoint::index);
    const JointAt other(island_, static_cast<std::int32_t>(joint - joints.begin()));
    JointRow& row = hold(JointRow::Kind::other, jacobian, law.coordinate,
                         position - (law.ratio * other.position(*leader) + law.offset));
    other.extend(row.row, other.jacobian(*leader), -law.ratio);
  }

  void add_axis(std::int32_t number) {
    constexpr double stuck_distance =
        1e-5;  // How far a joint's friction gives before it slips [m].
    axis_ = number;
    const Substep& s = at_.s;
    const SolvedAxis& axis = island_.rigid.axes[number];
    const AxisConstraint& law = at_.law(axis);
    const Jacobian<double> jacobian = at_.jacobian(axis);
    const ScalarRow row = at_.row_of(jacobian);
    const int k = law.coordinate;
    const double x = at_.position(axis);
    const double rate = rate_in(row, [&](std::int32_t block) { return s.velocity(block); });
    const double beyond = x - clamp(x, double{law.low}, double{law.high});
    if (has_soft_limits(law) && beyond != 0) {
      const double force = -law.limit_stiffness * beyond - law.limit_damping * rate;
      if (force * beyond < 0)
        add_row(JointRow::Kind::other, jacobian, k, force,
                law.limit_stiffness + law.limit_damping / s.beta);
    } else if (!has_soft_limits(law) && law.low == law.high) {
      hold(JointRow::Kind::other, jacobian, k, beyond);
    }
    if (law.leader >= 0) add_mimic(law, jacobian, x);
    if (law.armature + law.passive_damping > 0) {
      const double drift = rate_in(row, [&](std::int32_t block) { return s.blocks.drift[block]; });
      add_row(JointRow::Kind::other, jacobian, k,
              -law.armature * (rate - drift) / s.beta - law.passive_damping * rate,
              (law.armature / s.beta + law.passive_damping) / s.beta);
    }
    if (law.friction > 0) {
      const double stiffness = law.friction * at_.lever_of(k) / stuck_distance;
      bound(add_row(JointRow::Kind::friction, jacobian, k,
                    axis.friction - stiffness * at_.moved(axis), stiffness),
            law.friction, axis.friction_share);
    }
    if (!(law.stiffness > 0 || law.damping > 0 || law.effort != 0)) return;
    const double mass = law.acceleration ? at_.inertia(axis) : 1;
    const double force =
        mass * (law.stiffness * (law.target - x) + law.damping * (law.target_velocity - rate)) +
        law.effort;
    // The drive brakes above its highest speed.
    const double excess = rate - clamp(rate, -double{law.max_velocity}, double{law.max_velocity});
    const double brake =
        excess != 0 ? 100 * (abs(force) / max(law.max_velocity, 1e-6F) + at_.inertia(axis) / s.beta)
                    : 0;
    bound(add_row(JointRow::Kind::drive, jacobian, k, force - brake * excess,
                  mass * (law.stiffness + law.damping / s.beta) + brake / s.beta),
          law.max_force, axis.drive_share);
  }

  Island& island_;
  std::int32_t number_;
  std::int32_t axis_ = -1;
  JointAt at_;
  double stiff_;
};

/// Lengths are those at the joint's lever. `side` is 1 for the low limit, and -1 for the high one.
void add_limit_row(Island& island, const JointAt& at, const SolvedAxis& axis, double limit,
                   int side) {
  const int coordinate = at.law(axis).coordinate;
  const double lever = at.lever_of(coordinate);
  const double range = 0.25 * island.w->settings.tolerance * at.lever;
  const double gap = side * (at.position(axis) - limit) * lever;
  if (gap > 10 * range) return;
  const Jacobian<double> jacobian = at.jacobian(axis);
  const bool is_angle = adaptive::is_angle(coordinate);
  const Vec3d along = is_angle ? jacobian.angular_b : jacobian.linear;
  ContactSet& rows = island.contacts;
  const auto first = static_cast<std::int32_t>(rows.terms.size());
  for (const auto& [mover, moment, sign] :
       {std::tuple{&at.a, jacobian.angular_a, -side}, {&at.b, jacobian.angular_b, side}}) {
    if (is_angle) {
      rows.terms.push_back({mover->block + 1, false, sign * lever * length(along), {}});
    } else {
      add_point_terms(island, *mover, at.s.blocks.now[mover->block] + cross(along, moment), sign,
                      rows.terms);
    }
  }
  rows.all.push_back({.state = {.key = axis_key(island, axis, side),
                                .mark = {0, 0, 1},
                                .deformable = island.members[0].index},
                      .terms = {first, static_cast<std::int32_t>(rows.terms.size()) - first},
                      .normal = normalized(along),
                      .gap = gap,
                      .start_gap = side * (axis.position - limit) * lever,
                      .reach = 0,
                      .range = range,
                      .mass = at.inertia(axis) / (lever * lever),
                      .joint = static_cast<std::int32_t>(&at.own - island.rigid.joints.data())});
}

}  // namespace

void load_joints(Island& island, std::span<const std::int32_t> joints) {
  RigidSide& rigid = island.rigid;
  for (const std::int32_t index : joints) {
    const JointConstraint& joint = island.w->joint_constraints[index];
    for (const BodyEnd end : {joint.body_a, joint.body_b}) mover_for(island, slot_of(end));
    rigid.joints.push_back({index, static_cast<std::int32_t>(rigid.axes.size())});
    for (std::int32_t i = joint.axes.first; i < joint.axes.end(); ++i) {
      const AxisConstraint& law = island.w->axis_constraints[i];
      SolvedAxis& axis = rigid.axes.emplace_back(SolvedAxis{i, law.position});
      const RowState* last = take_match(island.start_rows, axis_key(island, axis, 0), {0, 0, 1});
      if (last != nullptr)
        axis.friction = clamp(last->friction.x, -double{law.friction}, double{law.friction});
    }
  }
}

void add_limit_rows(Island& island) {
  for (std::int32_t number = 0; number < std::ssize(island.rigid.joints); ++number) {
    const JointAt at(island, number);
    for (const SolvedAxis& axis :
         std::span(island.rigid.axes).subspan(at.own.first_axis, at.joint.axes.count)) {
      const AxisConstraint& law = at.law(axis);
      if (has_soft_limits(law) || law.low == law.high) continue;
      if (law.low > -unlimited) add_limit_row(island, at, axis, law.low, 1);
      if (law.high < unlimited) add_limit_row(island, at, axis, law.high, -1);
    }
  }
}

void add_joints(Island& island) {
  island.rigid.joint_rows.clear();
  for (std::int32_t number = 0; number < std::ssize(island.rigid.joints); ++number)
    JointRows(island, number).add();
  LinearSystem& system = island.s.system;
  for (const JointRow& own : island.rigid.joint_rows) {
    const ScalarRow& row = own.row;
    for (int i = 0; i < row.count; ++i) {
      system.forces[row.blocks[i]] += row.rates[i] * own.force;
      for (int j = 0; j <= i; ++j)
        system.add(row.blocks[i], row.blocks[j], outer(row.rates[i] * own.stiffness, row.rates[j]));
    }
  }
}

void follow_joints(Island& island) {
  RigidSide& rigid = island.rigid;
  for (SolvedJoint& joint : rigid.joints) joint.force = {};
  for (JointRow& row : rigid.joint_rows) {
    row.force -= row.stiffness * rate_in(row.row, [&](std::int32_t block) {
                   return island.s.system.forces[block];
                 });
    if (!row.is_angle) rigid.joints[row.joint].force += row.direction * row.force;
    if (!(row.bound > 0)) continue;
    // A stiff row that has passed its bound has barely moved, but is far from its answer.
    if (abs(row.force) > 1.02 * row.bound) island.s.mismatch = 1e30;
    row.force = clamp(row.force, -row.bound, row.bound);
    SolvedAxis& axis = rigid.axes[row.axis];
    (row.kind == JointRow::Kind::drive ? axis.drive_share : axis.friction_share) =
        row.force / row.bound;
  }
}

void finish_joints(Island& island) {
  RigidSide& rigid = island.rigid;
  const Substep& s = island.s;
  for (const JointRow& row : rigid.joint_rows) {
    SolvedJoint& joint = rigid.joints[row.joint];
    (row.is_angle ? joint.angular_impulse : joint.impulse) += row.direction * (row.force * s.h);
    if (row.kind == JointRow::Kind::lock && !row.is_angle)
      joint.gap = max(joint.gap, abs(row.force) / row.stiffness);
    if (row.kind == JointRow::Kind::drive) rigid.axes[row.axis].drive_impulse += row.force * s.h;
    if (row.kind == JointRow::Kind::friction) rigid.axes[row.axis].friction = row.force;
  }
  for (std::int32_t number = 0; number < std::ssize(rigid.joints); ++number) {
    const JointAt at(island, number);
    for (SolvedAxis& axis : std::span(rigid.axes).subspan(at.own.first_axis, at.joint.axes.count)) {
      axis.position = at.position(axis);
      axis.velocity = rate_in(at.row_of(at.jacobian(axis)),
                              [&](std::int32_t block) { return s.blocks.velocity[block]; });
    }
  }
}

void remember_joints(const Island& island, std::vector<RowState>& rows) {
  for (const SolvedAxis& axis : island.rigid.axes) {
    if (axis.friction == 0) continue;
    rows.push_back({.key = axis_key(island, axis, 0),
                    .mark = {0, 0, 1},
                    .friction = {axis.friction, 0, 0},
                    .deformable = island.members[0].index});
  }
}

void commit_joints(const Island& island) {
  const Contacts& w = *island.w;
  for (const SolvedJoint& joint : island.rigid.joints) {
    if (w.joint_constraints[joint.index].given != nullptr) continue;
    w.joint_results[joint.index] = {to_float(joint.impulse), to_float(joint.angular_impulse), 0};
    w.worst_errors[island.env].joint_gap.raise_to(joint.gap);
  }
  for (const SolvedAxis& axis : island.rigid.axes)
    w.axis_results[axis.index] = {axis.position, static_cast<float>(axis.velocity),
                                  static_cast<float>(axis.drive_impulse)};
}

}  // namespace kiln::elastic

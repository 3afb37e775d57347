// Conserves the momentum of floating robots.
//
// Integrating joint velocities keeps momentum only to the order of the sub-step, so a robot that
// shakes its limbs would propel itself. A step therefore also integrates the robot's linear and
// angular momentum and its centre of mass, from outside impulses alone. At the step's end the whole
// robot is moved as one rigid body, to agree with them.
//
// Within the step, velocities lag half a sub-step behind positions. That last correction makes up
// the base's lag, and begin_momentum() puts it back, as the half kicks of a leapfrog scheme do.
#pragma once

#include "simulate/systems/articulation/robot_lanes.h"

namespace kiln::articulation {

inline constexpr std::int32_t base_dofs = 6;

/// The inertia of a point mass at `arm` [kg m^2].
template <class F>
KILN_INLINE Symmetric3<F> point_inertia(F mass, const Vec3<F>& arm) {
  const Vec3<F> moment = arm * mass;
  const Vec3<F> squares = scaled(moment, arm);
  return {squares.y + squares.z, squares.x + squares.z, squares.x + squares.y,
          -(moment.x * arm.y),   -(moment.x * arm.z),   -(moment.y * arm.z)};
}

/// A whole robot as one rigid body. Its points count from its root's centre of mass.
template <class F>
struct LockedRobot {
  F inverse_mass;
  Vec3<F> center;
  Symmetric3<F> inertia;  ///< About the centre.

  KILN_INLINE LockedRobot(F mass, const Vec3<F>& moment, const Symmetric3<F>& about_root)
      : inverse_mass(reciprocal_above(mass, 1e-30F)),
        center(moment * inverse_mass),
        inertia(about_root + point_inertia(-mass, center)) {}

  /// Takes an impulse from the root to the centre.
  KILN_INLINE Wrench<F> centered(const Wrench<F>& impulse) const {
    return {impulse.linear, impulse.angular - cross(center, impulse.linear)};
  }

  /// The root's change of twist, for an impulse about the centre.
  KILN_INLINE LinkBasis<F> response(const Wrench<F>& impulse) const {
    constexpr float least = 1e-5F;  // Point masses in a row have no inertia about it.
    const F scale = reciprocal_above(inertia.xx + inertia.yy + inertia.zz, 1e-30F);
    const Symmetric3<F> shape =
        inertia * scale + Symmetric3<F>{least, least, least, 0.0F, 0.0F, 0.0F};
    const Vec3<F> spin = inverse(shape) * (impulse.angular * scale);
    return {impulse.linear * inverse_mass - cross(spin, center), spin};
  }
};

/// The robot as the latest mass matrix has it.
template <class F>
KILN_INLINE LockedRobot<F> locked_robot(const RobotLanes<F>& r, const RobotTree& tree) {
  const CompositeBody<Block>& all = r.links[tree.links.first].composite;
  return {r.get(all.mass), r.get(all.moment), r.get(all.inertia)};
}

/// Calls `visit(tree, momentum)` for each floating robot.
template <class F, class Visit>
KILN_INLINE void for_floating_robots(const RobotLanes<F>& r, Visit visit) {
  const Span<const RobotTree> trees = r.own.robots.trees;
  RobotMomentum* momenta = &r.own.robot_momenta[r.env / block_lanes * trees.size];
  for (std::int32_t index = 0; index < trees.size; ++index) {
    if (trees[index].floats) visit(trees[index], momenta[index]);
  }
}

/// Changes the base's velocity, but not the one half a sub-step on that gives the bias forces.
template <class F>
KILN_INLINE void kick_base(const RobotLanes<F>& r, const RobotTree& tree,
                           const LinkBasis<F>& kick) {
  RobotAxisWork* axes = r.axes + r.own.robots.links[tree.links.first].slides.first;
  KILN_UNROLL
  for (int k = 0; k < base_dofs; ++k) {
    const F change = k < 3 ? kick.linear[k] : kick.angular[k - 3];
    r.add(axes[k].memory.velocity, change);
    r.add(axes[k].memory.change, -2.0F * change);
  }
}

/// Sums the external forces of this sub-step.
template <class F>
KILN_INLINE void sum_external_forces(const RobotLanes<F>& r, const RobotTree& tree,
                                     RobotMomentum& momentum) {
  const Vec3<F> root = r.get(r.links[tree.links.first].place.center);
  Wrench<F> sum{{0.0F, 0.0F, 0.0F}, {0.0F, 0.0F, 0.0F}};
  for (std::int32_t link = tree.links.first; link < tree.links.end(); ++link) {
    const RobotLinkWork& work = r.links[link];
    const Vec3<F> force = r.get(work.constants.force);
    sum.linear += force;
    sum.angular += r.get(work.constants.torque) + cross(r.get(work.place.center) - root, force);
  }
  r.put(momentum.external, sum);
}

/// Reads the momentum off the base's rows of the mass matrix, before that is factored.
template <class F>
KILN_INLINE void begin_momentum(const RobotLanes<F>& r, const RobotTree& tree,
                                RobotMomentum& momentum) {
  const auto velocity = [&](std::int32_t dof) {
    return r.get(r.axes[r.own.robots.dofs[dof].axis].memory.velocity);
  };
  const std::int32_t base = tree.dofs.first;
  F sums[base_dofs] = {0.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
  for (std::int32_t dof = base + 3; dof < tree.dofs.end(); ++dof) {
    const F rate = velocity(dof);
    for (std::int32_t k = 0; k < base_dofs; ++k) {
      const FactorEntry& entry =
          base + k <= dof ? r.row_of(dof)[k] : r.row_of(base + k)[dof - base];
      sums[k] += r.get(entry.lower) * rate;
    }
  }
  const LockedRobot<F> robot = locked_robot(r, tree);
  r.put(momentum.frame_velocity, {velocity(base), velocity(base + 1), velocity(base + 2)});
  r.put(momentum.total, robot.centered({{sums[0], sums[1], sums[2]}, {sums[3], sums[4], sums[5]}}));
  r.put(momentum.center, robot.center);

  const CompositeBody<Block>& all = r.links[tree.links.first].composite;
  const Wrench<F> external = r.get(momentum.external);
  const F half = 0.5F * r.w.settings.h;
  kick_base(r, tree,
            robot.response(robot.centered({(external.linear - r.get(all.force)) * half,
                                           (external.angular - r.get(all.torque)) * half})));
}

/// The impulse from outside in this sub-step so far, about the root. That of constraints is the
/// base's part of L^T D times the change of the speeds. Only the first `Count` parts have theirs.
template <int Count, class F>
KILN_INLINE Wrench<F> outside_impulse(const RobotLanes<F>& r, const RobotTree& tree,
                                      const RobotMomentum& momentum) {
  F sums[base_dofs] = {0.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
  for (std::int32_t dof = tree.dofs.first; dof < tree.dofs.end(); ++dof) {
    const RobotDofWork& work = r.dofs[dof];
    const F impulse = (r.get(work.speed) - r.get(work.free_speed)) / r.get(work.inverse_pivot);
    const FactorEntry* row = r.row_of(dof);
    const std::int32_t own = dof - tree.dofs.first;
    KILN_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (k <= own) sums[k] += k == own ? impulse : r.get(row[k].lower) * impulse;
    }
  }
  const Wrench<F> external = r.get(momentum.external);
  const F h = r.w.settings.h;
  return {Vec3<F>{sums[0], sums[1], sums[2]} + external.linear * h,
          Vec3<F>{sums[3], sums[4], sums[5]} + external.angular * h};
}

/// Moves each centre of mass through a sub-step.
template <class F>
KILN_INLINE void advance_centers(const RobotLanes<F>& r) {
  for_floating_robots(r, [&](const RobotTree& tree, RobotMomentum& momentum) {
    const Vec3<F> linear =
        r.get(momentum.total.linear) + outside_impulse<3>(r, tree, momentum).linear;
    const Vec3<F> velocity =
        r.get(momentum.frame_velocity) + linear * locked_robot(r, tree).inverse_mass;
    r.add(momentum.center, velocity * F(r.w.settings.h));
  });
}

/// Adds the impulses of the sub-step that has just ended.
template <class F>
KILN_OUTLINED void add_outside_impulses(const RobotLanes<F>& r) {
  for_floating_robots(r, [&](const RobotTree& tree, RobotMomentum& momentum) {
    const Wrench<F> impulse =
        locked_robot(r, tree).centered(outside_impulse<base_dofs>(r, tree, momentum));
    r.add(momentum.total.linear, impulse.linear);
    r.add(momentum.total.angular, impulse.angular);
  });
}

/// Corrects the links' final centres and twists, which must be up to date.
template <class F>
KILN_INLINE void restore_momentum(const RobotLanes<F>& r) {
  add_outside_impulses(r);
  for_floating_robots(r, [&](const RobotTree& tree, const RobotMomentum& momentum) {
    const Vec3<F> zero{0.0F, 0.0F, 0.0F};
    const Vec3<F> root = r.get(r.links[tree.links.first].place.center);
    Vec3<F> moment = zero;
    Symmetric3<F> inertia{0.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
    Wrench<F> found{zero, zero};
    for (std::int32_t link = tree.links.first; link < tree.links.end(); ++link) {
      const RobotLinkWork& work = r.links[link];
      const F mass = r.get(work.constants.mass);
      const Vec3<F> arm = r.get(work.place.center) - root;
      const Symmetric3<F> own =
          rotated(r.get(work.constants.inertia), to_matrix(r.get(work.place.orientation)));
      const Vec3<F> linear = (r.get(work.motion.velocity) - r.get(momentum.frame_velocity)) * mass;
      moment += arm * mass;
      inertia = inertia + own + point_inertia(mass, arm);
      found.linear += linear;
      found.angular += own * r.get(work.motion.angular_velocity) + cross(arm, linear);
    }
    const LockedRobot<F> robot(r.get(r.links[tree.links.first].composite.mass), moment, inertia);
    const Wrench<F> wanted = r.get(momentum.total);
    found = robot.centered(found);
    const LinkBasis<F> kick =
        robot.response({wanted.linear - found.linear, wanted.angular - found.angular});
    const Vec3<F> shift = (r.get(momentum.center) - robot.center) - root;
    kick_base(r, tree, kick);
    for (std::int32_t link = tree.links.first; link < tree.links.end(); ++link) {
      RobotLinkWork& work = r.links[link];
      r.add(work.motion.velocity,
            kick.linear + cross(kick.angular, r.get(work.place.center) - root));
      r.add(work.motion.angular_velocity, kick.angular);
      r.add(work.place.center, shift);
    }
  });
}

}  // namespace kiln::articulation

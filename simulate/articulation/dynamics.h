// The free motion of robots over one sub-step, and how they answer an impulse.
//
//   (M + h damping + drag) (v' - v) = h (forces - bias - damping v) + push - drag v
//
// M comes from composite bodies and the bias from Newton and Euler: Featherstone 2008, "Rigid Body
// Dynamics Algorithms". The matrix is factored as L^T D L with no fill outside the tree:
// Featherstone 2005, "Efficient Factorization of the Joint-Space Inertia Matrix for Branched
// Kinematic Trees". Each subtree is summed about its own joint, so float32 keeps a light finger's
// inertia at the end of a long arm.
#pragma once

#include "simulate/articulation/kinematics.h"

namespace kiln {

template <class F>
KILN_INLINE Subtree<F> shifted(const Subtree<F>& tree, const Vec3<F>& arm) {
  const Vec3<F> moment = tree.moment + arm * tree.mass;
  const Vec3<F> squares = scaled(moment + tree.moment, arm);
  const auto product = [&](int i, int j) {
    return -(moment[i] * arm[j] + arm[i] * tree.moment[j]);
  };
  const Symmetric3<F> added{squares.y + squares.z, squares.x + squares.z, squares.x + squares.y,
                            product(0, 1),         product(0, 2),         product(1, 2)};
  return {tree.mass, moment, tree.inertia + added, tree.force,
          tree.torque + cross(arm, tree.force)};
}

template <class F>
KILN_INLINE void sum_subtrees(const RobotLanes<F>& r) {
  const Span<const RobotLink> links = r.w.robots.links;
  for (std::int32_t index = 0; index < links.size; ++index) {
    if (links[index].last_dof < 0) continue;
    RobotLinkWork& work = r.links[index];
    const LinkMotion<F> motion = r.get(work.motion);
    const F mass = r.get(work.constants.mass);
    const Symmetric3<F> inertia =
        rotated(r.get(work.constants.inertia), to_matrix(r.get(work.place.orientation)));
    const Vec3<F> needed = inertia * motion.spin_rate + cross(motion.spin, inertia * motion.spin);
    const Subtree<F> own{mass,
                         {0.0F, 0.0F, 0.0F},
                         inertia,
                         r.get(work.constants.force) - motion.acceleration * mass,
                         r.get(work.constants.torque) - needed};
    r.put(work.subtree, shifted(own, r.get(work.place.center) - r.get(work.place.anchor)));
  }
  for (std::int32_t index = links.size - 1; index > 0; --index) {
    if (links[index].parent < 0 || links[links[index].parent].last_dof < 0) continue;
    const RobotLinkWork& child = r.links[index];
    RobotLinkWork& parent = r.links[links[index].parent];
    const Subtree<F> a = r.get(parent.subtree);
    const Subtree<F> b =
        shifted(r.get(child.subtree), r.get(child.place.anchor) - r.get(parent.place.anchor));
    r.put(parent.subtree, {a.mass + b.mass, a.moment + b.moment, a.inertia + b.inertia,
                           a.force + b.force, a.torque + b.torque});
  }
}

/// Adds one axis to the matrix, and its share of the forces to the right-hand side.
template <class F>
KILN_INLINE void add_axis_inertia(const RobotLanes<F>& r, std::int32_t index) {
  const RobotView& robots = r.w.robots;
  const RobotAxis& axis = robots.axes[index];
  const Subtree<F> tree = r.get(r.links[axis.link].subtree);
  const Vec3<F> anchor = r.get(r.links[axis.link].place.anchor);
  const Vec3<F> direction = r.get(r.axes[index].direction);
  const Vec3<F> linear = axis.slides ? direction * tree.mass : cross(direction, tree.moment);
  const Vec3<F> own_angular =
      axis.slides ? cross(tree.moment, direction) : tree.inertia * direction;
  r.add(r.dofs[axis.dof].impulse,
        dot(direction, axis.slides ? tree.force : tree.torque) * (r.w.settings.h * axis.ratio));

  Vec3<F> angular = own_angular;
  for (std::int32_t above = index, link = axis.link; above >= 0;) {
    const RobotAxis& other = robots.axes[above];
    if (other.link != link) {
      link = other.link;
      angular = own_angular + cross(anchor - r.get(r.links[link].place.anchor), linear);
    }
    const Vec3<F> along = r.get(r.axes[above].direction);
    const F entry = other.slides ? dot(along, linear) : dot(along, angular);
    const float twice = above != index && other.dof == axis.dof ? 2.0F : 1.0F;
    FactorEntry* row = r.row_of(max(axis.dof, other.dof));
    r.add(row[robots.dofs[min(axis.dof, other.dof)].depth].lower,
          entry * (axis.ratio * other.ratio * twice));
    above = other.parent;
  }
}

/// A drive in the matrix is solved exactly, so it is stable at any gain. One that would pass its
/// limit, if its load stayed the same, becomes a clamped row instead. As in joint_solver.h, a
/// spring that the sub-step resolves takes its error at the start, and so adds no damping.
template <class F>
KILN_INLINE DriveRow<F> plan_drive(const AxisConstants<F>& axis, const AxisMemory<F>& last,
                                   F travel, F compliance, float h) {
  const F unresolved = (4 * h * h) * axis.stiffness * compliance;
  const F drag = h * (axis.drive_damping + h * axis.stiffness * (unresolved / (1.0F + unresolved)));
  const F push = h * (axis.stiffness * (axis.target - travel) +
                      axis.drive_damping * axis.target_velocity + axis.effort);
  const F yielding = drag * compliance;
  const F expected = push - drag * last.velocity + yielding * last.drive;
  return {push, drag,
          select(abs(expected) <= h * axis.max_force * (1.0F + yielding), F(1.0F), F(0.0F))};
}

/// Adds an axis's armature, damping and drive to its pivot and impulse, and its rows' warm start.
template <class F>
KILN_INLINE void fold_axis(const RobotLanes<F>& r, std::int32_t index, bool repeats, F& pivot,
                           F& impulse) {
  RobotAxisWork& work = r.axes[index];
  const AxisConstants<F> axis = r.get(work.constants);
  const AxisMemory<F> last = r.get(work.memory);
  const float h = r.w.settings.h;
  const float ratio = r.w.robots.axes[index].ratio;
  pivot += (axis.armature + h * axis.damping) * (ratio * ratio);
  if (!repeats) {
    r.put(work.drive, plan_drive(axis, last, r.get(work.travel), (ratio * ratio) / pivot, h));
  }
  const DriveRow<F> drive = r.get(work.drive);
  const auto folded = drive.folded > 0.0F;
  pivot += select(folded, drive.drag, F(0.0F)) * (ratio * ratio);
  impulse += (select(folded, drive.push - drive.drag * last.velocity, last.drive) -
              h * axis.damping * last.velocity + (last.friction + last.low + last.high)) *
             ratio;
}

/// Eliminates from the leaves to the roots, and leaves the speeds of free motion.
template <class F>
KILN_INLINE void factor_mass_matrix(const RobotLanes<F>& r, bool repeats) {
  const RobotView& robots = r.w.robots;
  const auto velocity = [&](std::int32_t dof) {
    return r.get(r.axes[robots.dofs[dof].axis].memory.velocity);
  };
  for (std::int32_t dof = robots.dofs.size - 1; dof >= 0; --dof) {
    const RobotDof node = robots.dofs[dof];
    FactorEntry* row = r.factor + node.row;
    RobotDofWork& work = r.dofs[dof];
    // Below this a pivot is only rounding, as when two axes of a massless gimbal line up.
    F pivot = max(r.get(row[node.depth].lower), r.get(work.diagonal) * 5e-7F + 1e-15F);
    F impulse = r.get(work.impulse);
    for (std::int32_t axis = node.axis; axis >= 0; axis = robots.axes[axis].next_mimic) {
      if (robots.links[robots.axes[axis].link].parent < 0) continue;
      fold_axis(r, axis, repeats, pivot, impulse);
    }
    const F inverse_pivot = 1.0F / pivot;
    F speed = velocity(dof) + impulse * inverse_pivot;
    for (std::int32_t depth = node.depth - 1; depth >= 0; --depth) {
      const std::int32_t ancestor = robots.columns[node.row + depth];
      FactorEntry* above = r.row_of(ancestor);
      const F share = r.get(row[depth].lower) * inverse_pivot;
      for (std::int32_t i = 0; i <= depth; ++i) {
        r.put(above[i].lower, r.get(above[i].lower) - share * r.get(row[i].lower));
      }
      r.put(row[depth].lower, share);
      r.add(r.dofs[ancestor].impulse, -(share * impulse));
      speed += share * velocity(ancestor);
    }
    r.put(work.inverse_pivot, inverse_pivot);
    r.put(work.speed, speed);
  }
}

template <class F>
KILN_INLINE void invert_factor(const RobotLanes<F>& r) {
  const RobotView& robots = r.w.robots;
  for (const RobotDof node : robots.dofs) {
    FactorEntry* row = r.factor + node.row;
    for (std::int32_t depth = 0; depth < node.depth; ++depth) {
      const FactorEntry* above = r.row_of(robots.columns[node.row + depth]);
      const F share = r.get(row[depth].lower);
      for (std::int32_t i = 0; i < depth; ++i) {
        r.put(row[i].inverse, r.get(row[i].inverse) - share * r.get(above[i].inverse));
      }
      r.put(row[depth].inverse, -share);
    }
    r.put(row[node.depth].inverse, 1.0F);
  }
}

template <class F>
KILN_INLINE void measure_axis(const RobotLanes<F>& r, std::int32_t index) {
  const RobotAxis& axis = r.w.robots.axes[index];
  RobotAxisWork& work = r.axes[index];
  const FactorEntry* row = r.row_of(axis.dof);
  F compliance = 0.0F;
  r.for_path(axis.dof, [&](std::int32_t depth, const RobotDofWork& dof) {
    compliance += r.get(row[depth].inverse) * r.get(row[depth].inverse) * r.get(dof.inverse_pivot);
  });
  compliance = compliance * (axis.ratio * axis.ratio);
  r.put(work.compliance, compliance);
  r.put(work.mass, reciprocal_above(compliance, 1e-30F));
  r.put(work.drive_gain, 1.0F / (1.0F + r.get(work.drive.drag) * compliance));
}

/// The link's Jacobian times the inverse of L.
template <class F>
KILN_INLINE void measure_link(const RobotLanes<F>& r, std::int32_t index) {
  const RobotView& robots = r.w.robots;
  const RobotLink& link = robots.links[index];
  RobotLinkWork& work = r.links[index];
  LinkBasis<Block>* basis = r.bases + link.basis;
  const Vec3<F> zero{0.0F, 0.0F, 0.0F};
  r.for_path(link.last_dof,
             [&](std::int32_t depth, RobotDofWork&) { r.put(basis[depth], {zero, zero}); });
  for (std::int32_t above = index; above >= 0; above = robots.links[above].parent) {
    const RobotLink& joint = robots.links[above];
    const Vec3<F> arm = r.get(work.place.center) - r.get(r.links[above].place.anchor);
    for (std::int32_t i = joint.slides.first; i < joint.turns.end(); ++i) {
      const RobotAxis& axis = robots.axes[i];
      const Vec3<F> direction = r.get(r.axes[i].direction) * axis.ratio;
      const Vec3<F> linear = axis.slides ? direction : cross(direction, arm);
      const FactorEntry* row = r.row_of(axis.dof);
      r.for_path(axis.dof, [&](std::int32_t depth, RobotDofWork&) {
        const F share = r.get(row[depth].inverse);
        r.add(basis[depth].linear, linear * share);
        if (!axis.slides) r.add(basis[depth].angular, direction * share);
      });
    }
  }
  F linear = 0.0F;
  F angular = 0.0F;
  r.for_path(link.last_dof, [&](std::int32_t depth, const RobotDofWork& dof) {
    linear += length_squared(r.get(basis[depth].linear)) * r.get(dof.inverse_pivot);
    angular += length_squared(r.get(basis[depth].angular)) * r.get(dof.inverse_pivot);
  });
  r.put(work.linear_mobility, linear);
  r.put(work.angular_mobility, angular);
}

struct AccelerateRobots {
  RobotPhase phase;

  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t first) const {
    const RobotLanes<F> r(w, first);
    if (!r.any_running() || sits_out(w, first, phase)) return;
    const RobotView& robots = w.robots;
    if (phase == RobotPhase::begins_step) place_links(r);
    if (phase == RobotPhase::goes_on) take_axis_velocities(r);
    // Velocities lag half a sub-step behind positions. With the bias taken at the positions' time,
    // a chain that swings freely keeps its energy.
    move_links(r, 0.5F);
    sum_subtrees(r);

    for (std::int32_t i = 0; i < robots.columns.size; ++i) r.put(r.factor[i].lower, 0.0F);
    for (std::int32_t dof = 0; dof < robots.dofs.size; ++dof) {
      r.put(r.dofs[dof].impulse, 0.0F);
      r.put(r.dofs[dof].probe, 0.0F);
    }
    for (std::int32_t axis = 0; axis < robots.axes.size; ++axis) add_axis_inertia(r, axis);
    for (std::int32_t dof = 0; dof < robots.dofs.size; ++dof) {
      r.put(r.dofs[dof].diagonal, r.get(r.row_of(dof)[robots.dofs[dof].depth].lower));
    }
    factor_mass_matrix(r, phase == RobotPhase::repeats);
    invert_factor(r);

    for (std::int32_t link = 0; link < robots.links.size; ++link) {
      if (any(r.get(r.links[link].touched) > 0.0F)) measure_link(r, link);
    }
    r.for_joint_axes([&](std::int32_t axis) { measure_axis(r, axis); });
  }
};

}  // namespace kiln

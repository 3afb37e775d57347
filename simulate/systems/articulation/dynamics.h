// Forward dynamics of robots over one sub-step, and their response to an impulse.
//
//   (M + h B + G) (v' - v) = h (f - c - B v) + b - G v + p
//
// v holds the joint velocities, h is the sub-step [s], B the joint damping, f the external force
// and p the warm start of the joints' rows. b and G are the bias impulse and velocity gain of the
// implicit drives (DriveRow).
//
// The mass matrix M, with armature, comes from the composite rigid body algorithm (CRBA), and the
// bias force c from the recursive Newton-Euler algorithm (RNEA): Featherstone 2008, "Rigid Body
// Dynamics Algorithms". The matrix is factored as L^T D L with no fill outside the tree:
// Featherstone 2005, "Efficient Factorization of the Joint-Space Inertia Matrix for Branched
// Kinematic Trees". Each subtree is summed about its own joint, so float32 keeps a light finger's
// inertia at the end of a long arm.
#pragma once

#include "simulate/systems/articulation/kinematics.h"

namespace kiln::articulation {

template <class F>
KILN_INLINE CompositeBody<F> shifted(const CompositeBody<F>& tree, const Vec3<F>& arm) {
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
KILN_INLINE void sum_composite_bodies(const RobotLanes<F>& r) {
  const Span<const RobotLink> links = r.own.robots.links;
  for (std::int32_t index = 0; index < links.size; ++index) {
    if (links[index].last_dof < 0) continue;
    RobotLinkWork& work = r.links[index];
    const LinkMotion<F> motion = r.get(work.motion);
    const F mass = r.get(work.constants.mass);
    const Symmetric3<F> inertia =
        rotated(r.get(work.constants.inertia), to_matrix(r.get(work.place.orientation)));
    const Vec3<F> needed = inertia * motion.angular_acceleration +
                           cross(motion.angular_velocity, inertia * motion.angular_velocity);
    const CompositeBody<F> own{mass,
                               {0.0F, 0.0F, 0.0F},
                               inertia,
                               r.get(work.constants.force) - motion.acceleration * mass,
                               r.get(work.constants.torque) - needed};
    r.put(work.composite, shifted(own, r.get(work.place.center) - r.get(work.place.anchor)));
  }
  for (std::int32_t index = links.size - 1; index > 0; --index) {
    if (links[index].parent < 0 || links[links[index].parent].last_dof < 0) continue;
    const RobotLinkWork& child = r.links[index];
    RobotLinkWork& parent = r.links[links[index].parent];
    const CompositeBody<F> a = r.get(parent.composite);
    const CompositeBody<F> b =
        shifted(r.get(child.composite), r.get(child.place.anchor) - r.get(parent.place.anchor));
    r.put(parent.composite, {a.mass + b.mass, a.moment + b.moment, a.inertia + b.inertia,
                             a.force + b.force, a.torque + b.torque});
  }
}

/// Adds one axis to the matrix, and its share of the forces to the right-hand side.
template <class F>
KILN_INLINE void add_axis_inertia(const RobotLanes<F>& r, std::int32_t index) {
  const RobotView& robots = r.own.robots;
  const RobotAxis& axis = robots.axes[index];
  const CompositeBody<F> tree = r.get(r.links[axis.link].composite);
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
/// limit of force or velocity, if its load stayed the same, becomes a clamped row instead. As in
/// engine/row_laws.h, a spring that the sub-step resolves takes its error at the start, and so adds
/// no damping.
template <class F>
KILN_INLINE DriveRow<F> plan_drive(const AxisConstants<F>& axis, const AxisMemory<F>& last,
                                   F displacement, F compliance, float h) {
  const F unresolved = (4 * h * h) * axis.stiffness * compliance;
  const F velocity_gain =
      h * (axis.drive_damping + h * axis.stiffness * (unresolved / (1.0F + unresolved)));
  const F bias_impulse = h * (axis.stiffness * (axis.target - displacement) +
                              axis.drive_damping * axis.target_velocity + axis.effort);
  const F yielding = velocity_gain * compliance;
  const F expected = bias_impulse - velocity_gain * last.velocity + yielding * last.drive;
  const F scale = 1.0F + yielding;
  const F next_velocity = last.velocity * scale + compliance * (expected - last.drive * scale);
  const auto is_within = abs(expected) <= h * axis.max_force * scale &&
                         abs(next_velocity) <= axis.max_velocity * scale;
  return {bias_impulse, velocity_gain, select(is_within, F(1.0F), F(0.0F))};
}

/// Adds an axis's armature, damping and drive to its pivot and impulse, and its rows' warm start.
template <class F>
KILN_INLINE void add_axis_terms(const RobotLanes<F>& r, std::int32_t index, bool repeats, F& pivot,
                                F& impulse) {
  RobotAxisWork& work = r.axes[index];
  const AxisConstants<F> axis = r.get(work.constants);
  const AxisMemory<F> last = r.get(work.memory);
  const float h = r.w.settings.h;
  const float ratio = r.own.robots.axes[index].ratio;
  pivot += (axis.armature + h * axis.damping) * (ratio * ratio);
  if (!repeats) {
    r.put(work.drive, plan_drive(axis, last, r.get(work.displacement), (ratio * ratio) / pivot, h));
  }
  const DriveRow<F> drive = r.get(work.drive);
  const auto implicit = drive.implicit > 0.0F;
  pivot += select(implicit, drive.velocity_gain, F(0.0F)) * (ratio * ratio);
  impulse +=
      (select(implicit, drive.bias_impulse - drive.velocity_gain * last.velocity, last.drive) -
       h * axis.damping * last.velocity + (last.friction + last.low + last.high)) *
      ratio;
}

/// Eliminates from the leaves to the roots, and leaves the speeds of free motion.
template <class F>
KILN_INLINE void factor_mass_matrix(const RobotLanes<F>& r, bool repeats) {
  const RobotView& robots = r.own.robots;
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
      add_axis_terms(r, axis, repeats, pivot, impulse);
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
    r.put(work.free_speed, speed);
  }
}

template <class F>
KILN_INLINE void invert_factor(const RobotLanes<F>& r) {
  const RobotView& robots = r.own.robots;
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
KILN_INLINE void compute_effective_mass(const RobotLanes<F>& r, std::int32_t index) {
  const RobotAxis& axis = r.own.robots.axes[index];
  RobotAxisWork& work = r.axes[index];
  const FactorEntry* row = r.row_of(axis.dof);
  F compliance = 0.0F;
  r.for_path(axis.dof, [&](std::int32_t depth, const RobotDofWork& dof) {
    compliance += r.get(row[depth].inverse) * r.get(row[depth].inverse) * r.get(dof.inverse_pivot);
  });
  compliance = compliance * (axis.ratio * axis.ratio);
  r.put(work.compliance, compliance);
  r.put(work.effective_mass, reciprocal_above(compliance, 1e-30F));
  r.put(work.drive_gain, 1.0F / (1.0F + r.get(work.drive.velocity_gain) * compliance));
}

/// Computes the link's Jacobian times L^-1, and the traces of its inverse inertia.
template <class F>
KILN_INLINE void compute_link_basis(const RobotLanes<F>& r, std::int32_t index) {
  const RobotView& robots = r.own.robots;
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
  r.put(work.linear_compliance_trace, linear);
  r.put(work.angular_compliance_trace, angular);
}

struct AccelerateRobots {
  RobotPhase phase;

  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t first) const {
    const RobotLanes<F> r(w, first);
    if (!r.any_running() || skips_pass(w, first, phase)) return;
    const RobotView& robots = w.robots;
    if (phase == RobotPhase::begins_step) forward_kinematics(r);
    if (phase == RobotPhase::continues) {
      add_outside_impulses(r);
      take_axis_velocities(r);
    }
    // Velocities lag half a sub-step behind positions. With the bias taken at the positions' time,
    // a chain that swings freely keeps its energy.
    propagate_velocities(r, 0.5F);
    sum_composite_bodies(r);

    for (std::int32_t i = 0; i < robots.columns.size; ++i) r.put(r.factor[i].lower, 0.0F);
    for (std::int32_t dof = 0; dof < robots.dofs.size; ++dof) {
      r.put(r.dofs[dof].impulse, 0.0F);
      r.put(r.dofs[dof].probe, 0.0F);
    }
    for (std::int32_t axis = 0; axis < robots.axes.size; ++axis) add_axis_inertia(r, axis);
    for (std::int32_t dof = 0; dof < robots.dofs.size; ++dof) {
      r.put(r.dofs[dof].diagonal, r.get(r.row_of(dof)[robots.dofs[dof].depth].lower));
    }
    for_floating_robots(r, [&](const RobotTree& tree, RobotMomentum& momentum) {
      sum_external_forces(r, tree, momentum);
      if (phase == RobotPhase::begins_step) begin_momentum(r, tree, momentum);
    });
    factor_mass_matrix(r, phase == RobotPhase::repeats);
    invert_factor(r);

    for (std::int32_t link = 0; link < robots.links.size; ++link) {
      if (any(r.get(r.links[link].touched) > 0.0F)) compute_link_basis(r, link);
    }
    r.for_joint_axes([&](std::int32_t axis) { compute_effective_mass(r, axis); });
  }
};

}  // namespace kiln::articulation

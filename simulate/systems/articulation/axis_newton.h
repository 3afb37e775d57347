// Solves the motors, dry friction and limits of one robot's axes together.
//
// A Gauss-Seidel pass leaves these rows far from solved where the motors are strong for the links,
// as in a finger: each stop throws its neighbours. The exact velocities minimise the convex
//
//   1/2 dv^T A dv - sum over axes of the integral of (p(v) - p0) dv
//
// dv is the change of the joint velocities, A = L^T D L the matrix of dynamics.h, p0 an axis's
// impulse so far, and p(v) the sum of its rows' laws (axis_rows.h). A rigid row becomes a steep
// spring about its impulse so far, as in an augmented Lagrangian, so p is piecewise linear.
// Newton's method with a line search then ends in a few steps, each a factor along the tree.
#pragma once

#include "simulate/systems/articulation/axis_rows.h"

namespace kiln::articulation {

class AxisNewton {
 public:
  KILN_INLINE AxisNewton(const RobotLanes<float>& r, const RobotTree& tree, bool corrects)
      : r_(r),
        robots_(r.own.robots),
        tree_(tree),
        corrects_(corrects),
        axes_(&r.own.newton_axes[r.env * r.own.robot_sizes.axes]),
        dofs_(&r.own.newton_dofs[r.env * r.own.robot_sizes.dofs]),
        entries_(&r.own.newton_entries[r.env * r.own.robot_sizes.entries]) {}

  /// Leaves the rows as they are if it does not converge.
  KILN_HOST_DEVICE void solve() const {
    constexpr int most_steps = 60;
    build_matrix();
    for_dofs([&](std::int32_t dof) { begin_dof(dof); });
    for (int step = 0; step < most_steps; ++step) {
      find_direction();
      const bool is_exact = stays_on_pieces();
      const double share = is_exact ? 1 : search_line();
      for_dofs([&](std::int32_t dof) {
        dofs_[dof].change += share * dofs_[dof].direction;
        dofs_[dof].momentum += share * dofs_[dof].momentum_rate;
      });
      if (is_exact) {
        apply();
        return;
      }
    }
  }

 private:
  /// A rigid row's gain, as a multiple of the inertia of its axis with all others locked.
  static constexpr double steepness = 1e4;

  struct Impulses {
    double drive, friction, low, high;
    double gain;         ///< -dp/dv
    std::int32_t piece;  ///< Names the linear piece of p.

    KILN_INLINE double sum() const { return drive + friction + low + high; }
  };

  template <class Visit>
  KILN_INLINE void for_dofs(Visit visit) const {
    for (std::int32_t dof = tree_.dofs.first; dof < tree_.dofs.end(); ++dof) visit(dof);
  }

  /// Calls `visit(axis, ratio)` for a joint's axis and those that mimic it.
  template <class Visit>
  KILN_INLINE void for_axes_of(std::int32_t dof, Visit visit) const {
    const std::int32_t leader = robots_.dofs[dof].axis;
    if (robots_.links[robots_.axes[leader].link].parent < 0) return;
    for (std::int32_t axis = leader; axis >= 0; axis = robots_.axes[axis].next_mimic) {
      if (robots_.axes[axis].ratio != 0) visit(axis, double{robots_.axes[axis].ratio});
    }
  }

  KILN_INLINE NewtonEntry* row_of(std::int32_t dof) const {
    return entries_ + robots_.dofs[dof].row;
  }

  KILN_INLINE void build_matrix() const {
    for_dofs([&](std::int32_t dof) {
      const RobotDof node = robots_.dofs[dof];
      const auto lower = [&](std::int32_t depth) -> double {
        return depth == node.depth ? 1 : r_.get(r_.factor[node.row + depth].lower);
      };
      const double pivot = 1 / double{r_.get(r_.dofs[dof].inverse_pivot)};
      for (std::int32_t depth = 0; depth <= node.depth; ++depth) row_of(dof)[depth].matrix = 0;
      for (std::int32_t depth = 0; depth <= node.depth; ++depth) {
        NewtonEntry* above = row_of(robots_.columns[node.row + depth]);
        const double share = pivot * lower(depth);
        for (std::int32_t i = 0; i <= depth; ++i) above[i].matrix += share * lower(i);
      }
    });
  }

  /// A mimic joint's limits yield where they contradict its leader's.
  KILN_INLINE void begin_dof(std::int32_t dof) const {
    dofs_[dof] = {};
    double least = -unlimited;
    double most = unlimited;
    for_axes_of(dof, [&](std::int32_t axis, double ratio) {
      const SpeedRange<float> own = speeds_within_limits(r_, r_.axes[axis], corrects_);
      const double low = clamp(min(own.least / ratio, own.most / ratio), least, most);
      most = clamp(max(own.least / ratio, own.most / ratio), least, most);
      least = low;
      axes_[axis] = {
          .velocity = r_.axis_velocity(robots_.axes[axis]),
          .least = min(least * ratio, most * ratio),
          .most = max(least * ratio, most * ratio),
          .gain = steepness * row_of(dof)[robots_.dofs[dof].depth].matrix / (ratio * ratio)};
    });
  }

  /// The impulses of an axis's rows, once its velocity has changed by so much.
  KILN_HOST_DEVICE Impulses impulses_at(std::int32_t index, double change) const {
    const RobotAxisWork& work = r_.axes[index];
    const NewtonAxis& axis = axes_[index];
    const AxisMemory<float> last = r_.get(work.memory);
    const double h = r_.w.settings.h;
    const double v = axis.velocity + change;
    Impulses p{last.drive, 0, 0, 0, 0, 0};
    const auto bounded = [&](double impulse, double gain, double least, double most) {
      const int side = impulse <= least ? 0 : (impulse >= most ? 2 : 1);
      p.piece = 3 * p.piece + (least < most ? side : 0);
      p.gain += side == 1 ? gain : 0;
      return clamp(impulse, least, most);
    };
    const DriveRow<float> drive = r_.get(work.drive);
    if (drive.implicit == 0) {
      const double fastest = r_.get(work.constants.max_velocity);
      const double most = h * r_.get(work.constants.max_force);
      const double wanted = drive.bias_impulse - drive.velocity_gain * v;
      const double braked = clamp(wanted, last.drive - axis.gain * (v + fastest),
                                  last.drive - axis.gain * (v - fastest));
      if (braked != wanted && abs(braked) < most) p.piece = braked < wanted ? 1 : 2;
      p.drive = bounded(braked, braked == wanted ? drive.velocity_gain : axis.gain, -most, most);
    }
    const double friction = h * r_.get(work.constants.friction);
    p.friction = bounded(last.friction - axis.gain * v, axis.gain, -friction, friction);
    p.low = bounded(last.low - axis.gain * (v - axis.least), axis.gain, 0, unlimited);
    p.high = bounded(last.high - axis.gain * (v - axis.most), axis.gain, -unlimited, 0);
    return p;
  }

  KILN_INLINE double impulse_so_far(std::int32_t axis) const {
    const AxisMemory<float> last = r_.get(r_.axes[axis].memory);
    return double{last.drive} + last.friction + last.low + last.high;
  }

  /// Fills the Newton system: A plus the rows' gains, and the impulse that is out of balance.
  KILN_INLINE void linearise() const {
    for_dofs([&](std::int32_t dof) {
      NewtonEntry* row = row_of(dof);
      NewtonDof& own = dofs_[dof];
      const std::int32_t depth = robots_.dofs[dof].depth;
      for (std::int32_t i = 0; i <= depth; ++i) row[i].factor = row[i].matrix;
      own.direction = -own.momentum;
      for_axes_of(dof, [&](std::int32_t axis, double ratio) {
        const Impulses p = impulses_at(axis, own.change * ratio);
        axes_[axis].piece = p.piece;
        own.direction += (p.sum() - impulse_so_far(axis)) * ratio;
        row[depth].factor += p.gain * (ratio * ratio);
      });
    });
  }

  KILN_INLINE void find_direction() const {
    linearise();
    for (std::int32_t dof = tree_.dofs.end() - 1; dof >= tree_.dofs.first; --dof) {
      const RobotDof node = robots_.dofs[dof];
      NewtonEntry* row = row_of(dof);
      const double inverse_pivot = 1 / row[node.depth].factor;
      for (std::int32_t depth = node.depth - 1; depth >= 0; --depth) {
        const std::int32_t ancestor = robots_.columns[node.row + depth];
        NewtonEntry* above = row_of(ancestor);
        const double share = row[depth].factor * inverse_pivot;
        for (std::int32_t i = 0; i <= depth; ++i) above[i].factor -= share * row[i].factor;
        row[depth].factor = share;
        dofs_[ancestor].direction -= share * dofs_[dof].direction;
      }
      dofs_[dof].direction *= inverse_pivot;
    }
    for_dofs([&](std::int32_t dof) {
      const RobotDof node = robots_.dofs[dof];
      const NewtonEntry* row = row_of(dof);
      NewtonDof& own = dofs_[dof];
      for (std::int32_t depth = 0; depth < node.depth; ++depth)
        own.direction -= row[depth].factor * dofs_[robots_.columns[node.row + depth]].direction;
      own.momentum_rate = row[node.depth].matrix * own.direction;
      for (std::int32_t depth = 0; depth < node.depth; ++depth) {
        NewtonDof& above = dofs_[robots_.columns[node.row + depth]];
        own.momentum_rate += row[depth].matrix * above.direction;
        above.momentum_rate += row[depth].matrix * own.direction;
      }
    });
  }

  KILN_INLINE bool stays_on_pieces() const {
    bool stays = true;
    for_dofs([&](std::int32_t dof) {
      const double change = dofs_[dof].change + dofs_[dof].direction;
      for_axes_of(dof, [&](std::int32_t axis, double ratio) {
        stays = stays && impulses_at(axis, change * ratio).piece == axes_[axis].piece;
      });
    });
    return stays;
  }

  /// The share of the step at which the cost's slope is 0, by Newton's method within a bracket.
  KILN_INLINE double search_line() const {
    constexpr int most_trials = 40;
    double low = 0;
    double high = 1;
    double share = 1;
    for (int trial = 0; trial < most_trials; ++trial) {
      double slope = 0;
      double curvature = 0;
      for_dofs([&](std::int32_t dof) {
        const NewtonDof& own = dofs_[dof];
        slope += own.direction * (own.momentum + share * own.momentum_rate);
        curvature += own.direction * own.momentum_rate;
        for_axes_of(dof, [&](std::int32_t axis, double ratio) {
          const Impulses p = impulses_at(axis, (own.change + share * own.direction) * ratio);
          const double rate = own.direction * ratio;
          slope -= rate * (p.sum() - impulse_so_far(axis));
          curvature += rate * rate * p.gain;
        });
      });
      (slope > 0 ? high : low) = share;
      if (low == high || abs(slope) <= 1e-9 * share * curvature) break;
      const double next = share - slope / curvature;
      share = next > low && next < high ? next : 0.5 * (low + high);
    }
    return share;
  }

  KILN_INLINE void apply() const {
    for_dofs([&](std::int32_t dof) {
      for_axes_of(dof, [&](std::int32_t axis, double ratio) {
        const Impulses p = impulses_at(axis, dofs_[dof].change * ratio);
        const auto added = static_cast<float>(p.sum() - impulse_so_far(axis));
        AxisMemory<Block>& memory = r_.axes[axis].memory;
        r_.put(memory.drive, static_cast<float>(p.drive));
        r_.put(memory.friction, static_cast<float>(p.friction));
        r_.put(memory.low, static_cast<float>(p.low));
        r_.put(memory.high, static_cast<float>(p.high));
        r_.apply_axis_impulse(robots_.axes[axis], added);
      });
    });
  }

  const RobotLanes<float>& r_;
  const RobotView& robots_;
  const RobotTree& tree_;
  bool corrects_;
  NewtonAxis* axes_;
  NewtonDof* dofs_;
  NewtonEntry* entries_;
};

}  // namespace kiln::articulation

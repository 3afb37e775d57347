// Forward kinematics: from the axes' positions and velocities to the links', root first.
#pragma once

#include "simulate/systems/articulation/momentum.h"
#include "simulate/systems/articulation/view.h"

namespace kiln::articulation {

/// The rotation by `angle` about a unit axis. The series are good to 1e-7 over a quarter turn.
template <class F>
KILN_INLINE Quat<F> rotation_about(const Vec3<F>& axis, F angle) {
  constexpr auto full_turn = static_cast<float>(2 * pi);
  constexpr float rounder = 0x1.8p23F;
  const F x = 0.5F * (angle - full_turn * ((angle * (1 / full_turn) + rounder) - rounder));
  const F square = x * x;
  F sine = 1.0F;
  F cosine = 1.0F;
  KILN_UNROLL
  for (int n = 12; n > 0; n -= 2) {
    sine = 1.0F - square * (1.0F / static_cast<float>(n * (n + 1))) * sine;
    cosine = 1.0F - square * (1.0F / static_cast<float>(n * (n - 1))) * cosine;
  }
  const Vec3<F> v = axis * (x * sine);
  return {v.x, v.y, v.z, cosine};
}

template <class F>
KILN_INLINE Vec3<F> in_every_lane(const Vec3f& v) {
  return {v.x, v.y, v.z};
}

template <class F>
KILN_OUTLINED void forward_kinematics(const RobotLanes<F>& r) {
  const RobotView& robots = r.own.robots;
  const auto position = [&](std::int32_t axis) {
    return r.get(r.axes[axis].constants.start) + r.get(r.axes[axis].displacement);
  };
  for (std::int32_t index = 0; index < robots.links.size; ++index) {
    const RobotLink& link = robots.links[index];
    RobotLinkWork& work = r.links[index];
    Quat<F> frame = Quat<F>::identity();
    Vec3<F> anchor{0.0F, 0.0F, 0.0F};
    if (link.parent >= 0) {
      const LinkPlace<Block>& parent = r.links[link.parent].place;
      const Quatf& q = link.origin.orientation;
      frame = r.get(parent.orientation);
      anchor = r.get(parent.origin) + rotate(frame, in_every_lane<F>(link.origin.position));
      if (!(q.vector() == Vec3f{})) frame = frame * Quat<F>{q.x, q.y, q.z, q.w};
    }
    for (std::int32_t axis = link.slides.first; axis < link.turns.end(); ++axis) {
      const Vec3<F> direction = rotate(frame, in_every_lane<F>(robots.axes[axis].direction));
      r.put(r.axes[axis].direction, direction);
      if (axis < link.slides.end()) anchor += direction * position(axis);
    }
    if (link.turns.count == 1) {
      const std::int32_t axis = link.turns.first;
      frame = frame * rotation_about(in_every_lane<F>(robots.axes[axis].direction), position(axis));
    } else if (link.turns.count == 3 || link.parent < 0) {
      frame = frame * r.get(work.turn);
    }
    const Vec3<F> arm = rotate(frame, r.get(work.constants.local_center));
    const bool is_root = link.parent < 0;
    r.put(work.place,
          {frame, is_root ? anchor - arm : anchor, is_root ? anchor : anchor + arm, anchor});
  }
}

/// The first pass of the recursive Newton-Euler method, for velocities `lead` sub-steps ahead.
template <class F>
KILN_OUTLINED void propagate_velocities(const RobotLanes<F>& r, float lead) {
  const Vec3<F> zero{0.0F, 0.0F, 0.0F};
  const auto relative_motion = [&](Range axes) {
    Vec3<F> sum = zero;
    for (std::int32_t axis = axes.first; axis < axes.end(); ++axis) {
      const AxisMemory<Block>& memory = r.axes[axis].memory;
      sum += r.get(r.axes[axis].direction) * (r.get(memory.velocity) + r.get(memory.change) * lead);
    }
    return sum;
  };
  const auto carry = [](LinkMotion<F>& motion, const Vec3<F>& arm) {
    const Vec3<F> around = cross(motion.angular_velocity, arm);
    motion.velocity += around;
    motion.acceleration +=
        cross(motion.angular_acceleration, arm) + cross(motion.angular_velocity, around);
  };
  for (std::int32_t index = 0; index < r.own.robots.links.size; ++index) {
    const RobotLink& link = r.own.robots.links[index];
    RobotLinkWork& work = r.links[index];
    const Vec3<F> anchor = r.get(work.place.anchor);
    LinkMotion<F> motion{zero, zero, zero, zero};
    if (link.parent >= 0) {
      motion = r.get(r.links[link.parent].motion);
      carry(motion, anchor - r.get(r.links[link.parent].place.center));
    }
    if (link.slides.count > 0) {
      const Vec3<F> slide = relative_motion(link.slides);
      motion.velocity += slide;
      motion.acceleration += cross(motion.angular_velocity, slide + slide);
    }
    if (link.turns.count > 0) {
      const Vec3<F> turn = relative_motion(link.turns);
      motion.angular_acceleration += cross(motion.angular_velocity, turn);
      motion.angular_velocity += turn;
    }
    carry(motion, r.get(work.place.center) - anchor);
    r.put(work.motion, motion);
  }
}

/// Takes the velocities and drive impulses that the last sub-step ended with.
template <class F>
KILN_OUTLINED void take_axis_velocities(const RobotLanes<F>& r) {
  for (std::int32_t index = 0; index < r.own.robots.axes.size; ++index) {
    AxisMemory<Block>& memory = r.axes[index].memory;
    const F velocity = r.axis_velocity(r.own.robots.axes[index]);
    r.put(memory.change, velocity - r.get(memory.velocity));
    r.put(memory.velocity, velocity);
    r.add(r.axes[index].total, r.get(memory.drive));
  }
}

/// Writes a link's delta pose and orientation for the rigid solver, in the lanes whose bit is set.
template <class F>
KILN_INLINE void publish_link_pose(const RobotLanes<F>& r, std::int32_t link, std::uint32_t lanes) {
  const RobotLinkWork& work = r.links[link];
  const Quat<F> orientation = r.get(work.place.orientation);
  const Quat<F> turn = orientation * conjugate(r.get(work.constants.first_orientation));
  const Twist<F> delta_pose{r.get(work.place.center) - r.get(work.constants.first_center),
                            turn.vector() * select(turn.w < 0.0F, F(-2.0F), F(2.0F)),
                            {0.0F, 0.0F}};
  const auto in = [&](auto records) {
    return [&r, records, link, lanes](int lane) {
      return (lanes >> lane & 1U) != 0 ? &records[slot_of_link(r.w, r.env + lane, link)] : nullptr;
    };
  };
  scatter(delta_pose, in(r.w.delta_poses));
  scatter(orientation, in(r.w.orientations));
}

/// Integrates the axes' positions over one sub-step.
struct AdvanceRobots {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t first) const {
    const RobotLanes<F> r(w, first);
    if (!r.any_running()) return;
    advance_centers(r);
    const auto advance = [&](std::int32_t axis) {
      const F step = r.axis_velocity(w.robots.axes[axis]) * w.settings.h;
      r.add(r.axes[axis].displacement, step);
      return step;
    };
    for (std::int32_t index = 0; index < w.robots.links.size; ++index) {
      const RobotLink& link = w.robots.links[index];
      const bool ball = link.turns.count == 3;
      const std::int32_t end = ball ? link.slides.end() : link.turns.end();
      for (std::int32_t axis = link.slides.first; axis < end; ++axis) advance(axis);
      if (!ball) continue;
      const Vec3<F> turn{advance(end), advance(end + 1), advance(end + 2)};
      const F angle = length(turn);
      const Quat<F> step = rotation_about(turn * reciprocal_above(angle, 1e-15F), angle);
      r.put(r.links[index].turn, normalized(step * r.get(r.links[index].turn)));
    }
    forward_kinematics(r);
    for (std::int32_t link = 0; link < w.robots.links.size; ++link) {
      const std::uint32_t touched = lane_bits(r.get(r.links[link].touched) > 0.0F);
      if (touched != 0) publish_link_pose(r, link, touched);
    }
  }
};

/// Leaves each link's pose and velocity where the rigid solver leaves those of other bodies.
struct PublishLinks {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t first) const {
    const RobotLanes<F> r(w, first);
    std::uint32_t running = 0;
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      running |= (is_env_running(w, first + lane) ? 1U : 0U) << lane;
    }
    if (running == 0) return;
    take_axis_velocities(r);
    propagate_velocities(r, 0);
    restore_momentum(r);
    for (std::int32_t link = 0; link < w.robots.links.size; ++link) {
      if (w.robots.links[link].last_dof < 0) continue;
      RobotLinkWork& work = r.links[link];
      r.put(work.place.orientation, normalized(r.get(work.place.orientation)));
      std::uint32_t moved = 0;
      for (int lane = 0; lane < lane_count<F>; ++lane) {
        if ((running >> lane & 1U) != 0 && is_moved_by_passes(w, first + lane, link))
          moved |= 1U << lane;
      }
      publish_link_pose(r, link, moved);
      // The two numbers after the velocities belong to the inverse mass, which a link has none of.
      const Twist<F> velocity{
          r.get(work.motion.velocity), r.get(work.motion.angular_velocity), {0.0F, 0.0F}};
      scatter(velocity, [&](int lane) -> Twist<float>* {
        if ((moved >> lane & 1U) == 0) return nullptr;
        return reinterpret_cast<Twist<float>*>(
            &w.solver_bodies[slot_of_link(w, first + lane, link)]);
      });
    }
  }
};

}  // namespace kiln::articulation

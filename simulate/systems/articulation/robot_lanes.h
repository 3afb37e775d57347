// The robots of as many envs as F has lanes.
#pragma once

// For a large template on the lane type that a kernel calls in many places.
#ifdef __CUDACC__
#define KILN_OUTLINED KILN_HOST_DEVICE __noinline__
#else
#define KILN_OUTLINED __attribute__((noinline))
#endif

#include "simulate/systems/articulation/arrays.h"

namespace kiln::articulation {

enum class RobotPhase : std::uint8_t {
  begins_step,
  continues,
  repeats,  ///< On one lane, for the envs in which a drive saturated.
};

KILN_INLINE bool skips_pass(const Arrays& w, std::int32_t env, RobotPhase phase) {
  return phase == RobotPhase::repeats && w.saturations[env].repeating == 0;
}

template <class F>
struct RobotLanes {
  const Motions& w;
  const Arrays& own;
  std::int32_t env;  ///< The first lane's env.
  BlockAccess<F> at;
  RobotLinkWork* links;
  RobotAxisWork* axes;
  RobotDofWork* dofs;
  FactorEntry* factor;
  LinkBasis<Block>* bases;

  template <class Data>
  KILN_INLINE RobotLanes(const Data& arrays, std::int32_t first_env)
      : RobotLanes(arrays, arrays, first_env) {}

  KILN_INLINE RobotLanes(const Motions& motions, const Arrays& arrays, std::int32_t first_env)
      : w(motions), own(arrays), env(first_env), at{first_env % block_lanes} {
    const RobotSizes& n = own.robot_sizes;
    const std::int64_t block = env / block_lanes;
    links = own.robot_link_work.data + block * n.links;
    axes = own.robot_axis_work.data + block * n.axes;
    dofs = own.robot_dof_work.data + block * n.dofs;
    factor = own.robot_factors.data + block * n.entries;
    bases = own.link_bases.data + block * n.bases;
  }

  KILN_INLINE bool any_running() const {
    bool running = false;
    for (int lane = 0; lane < lane_count<F>; ++lane) running |= is_env_running(w, env + lane);
    return running;
  }

  KILN_INLINE F get(const Block& block) const { return at(block); }
  KILN_INLINE void put(Block& block, F value) const { at.store(block, value); }
  KILN_INLINE void add(Block& block, F value) const { put(block, get(block) + value); }
  KILN_INLINE void add(Vec3<Block>& blocks, const Vec3<F>& v) const {
    put(blocks, get(blocks) + v);
  }

  template <template <class> class Record>
  KILN_INLINE Record<F> get(const Record<Block>& blocks) const {
    Record<F> record;
    KILN_UNROLL
    for (int i = 0; i < lane_count<Record<float>>; ++i) {
      reinterpret_cast<F*>(&record)[i] = at(reinterpret_cast<const Block*>(&blocks)[i]);
    }
    return record;
  }
  template <template <class> class Record>
  KILN_INLINE void put(Record<Block>& blocks, const std::type_identity_t<Record<F>>& record) const {
    KILN_UNROLL
    for (int i = 0; i < lane_count<Record<float>>; ++i) {
      at.store(reinterpret_cast<Block*>(&blocks)[i], reinterpret_cast<const F*>(&record)[i]);
    }
  }

  /// Calls `visit(depth, work)` for each ancestor of a degree of freedom, and then for itself.
  template <class Visit>
  KILN_INLINE void for_path(std::int32_t dof, Visit visit) const {
    const RobotDof node = own.robots.dofs[dof];
    const std::int32_t* path = &own.robots.columns[node.row];
    for (std::int32_t depth = 0; depth <= node.depth; ++depth) visit(depth, dofs[path[depth]]);
  }

  /// Calls `visit(axis)` for every axis but those of floating bases.
  template <class Visit>
  KILN_INLINE void for_joint_axes(Visit visit) const {
    for (const RobotLink& link : own.robots.links) {
      if (link.parent < 0) continue;
      for (std::int32_t axis = link.slides.first; axis < link.turns.end(); ++axis) visit(axis);
    }
  }

  KILN_INLINE FactorEntry* row_of(std::int32_t dof) const {
    return factor + own.robots.dofs[dof].row;
  }

  KILN_INLINE F axis_velocity(const RobotAxis& axis) const {
    const FactorEntry* row = row_of(axis.dof);
    F sum = 0.0F;
    for_path(axis.dof, [&](std::int32_t depth, const RobotDofWork& dof) {
      sum += get(row[depth].inverse) * get(dof.speed);
    });
    return sum * axis.ratio;
  }

  KILN_INLINE void apply_axis_impulse(const RobotAxis& axis, F impulse) const {
    const FactorEntry* row = row_of(axis.dof);
    const F geared = impulse * axis.ratio;
    for_path(axis.dof, [&](std::int32_t depth, RobotDofWork& dof) {
      add(dof.speed, get(row[depth].inverse) * get(dof.inverse_pivot) * geared);
    });
  }
};

}  // namespace kiln::articulation

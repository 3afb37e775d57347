// The robots of as many envs as F has lanes.
#pragma once

#include "simulate/arrays.h"

// For a large template on the lane type that a kernel calls in many places.
#ifdef __CUDACC__
#define KILN_OUTLINED KILN_HOST_DEVICE __noinline__
#else
#define KILN_OUTLINED __attribute__((noinline))
#endif

namespace kiln {

/// The link that a constraint's end is, or -1. A link that nothing moves is a static body.
KILN_INLINE std::int32_t link_at(const Arrays& w, std::int32_t env, BodyEnd end) {
  const std::int32_t link = end - env * w.sizes.bodies - w.sizes.robots.first_link;
  return link >= 0 && link < w.sizes.robots.links ? link : -1;
}

KILN_INLINE std::int32_t slot_of_link(const Arrays& w, std::int32_t env, std::int32_t link) {
  return env * w.sizes.bodies + w.sizes.robots.first_link + link;
}

KILN_INLINE bool is_env_running(const Arrays& w, std::int32_t env) {
  return env < w.sizes.envs && w.envs[env].running != 0;
}

enum class RobotPhase : std::uint8_t {
  begins_step,
  goes_on,
  repeats,  ///< On one lane, for the envs in which a drive saturated.
};

KILN_INLINE bool sits_out(const Arrays& w, std::int32_t env, RobotPhase phase) {
  return phase == RobotPhase::repeats && w.saturations[env].repeating == 0;
}

template <class F>
struct RobotLanes {
  const Arrays& w;
  std::int32_t env;  ///< Of the first lane.
  BlockAccess<F> at;
  RobotLinkWork* links;
  RobotAxisWork* axes;
  RobotDofWork* dofs;
  FactorEntry* factor;
  LinkBasis<Block>* bases;

  KILN_INLINE RobotLanes(const Arrays& arrays, std::int32_t first_env)
      : w(arrays), env(first_env), at{first_env % block_lanes} {
    const RobotSizes& n = w.sizes.robots;
    const std::int64_t block = env / block_lanes;
    links = w.robot_link_work.data + block * n.links;
    axes = w.robot_axis_work.data + block * n.axes;
    dofs = w.robot_dof_work.data + block * n.dofs;
    factor = w.robot_factors.data + block * n.entries;
    bases = w.link_bases.data + block * n.bases;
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
    const RobotDof node = w.robots.dofs[dof];
    const std::int32_t* path = &w.robots.columns[node.row];
    for (std::int32_t depth = 0; depth <= node.depth; ++depth) visit(depth, dofs[path[depth]]);
  }

  /// All but those of floating bases.
  template <class Visit>
  KILN_INLINE void for_joint_axes(Visit visit) const {
    for (const RobotLink& link : w.robots.links) {
      if (link.parent < 0) continue;
      for (std::int32_t axis = link.slides.first; axis < link.turns.end(); ++axis) visit(axis);
    }
  }

  KILN_INLINE FactorEntry* row_of(std::int32_t dof) const {
    return factor + w.robots.dofs[dof].row;
  }

  KILN_INLINE F axis_velocity(const RobotAxis& axis) const {
    const FactorEntry* row = row_of(axis.dof);
    F sum = 0.0F;
    for_path(axis.dof, [&](std::int32_t depth, const RobotDofWork& dof) {
      sum += get(row[depth].inverse) * get(dof.speed);
    });
    return sum * axis.ratio;
  }

  KILN_INLINE void push_axis(const RobotAxis& axis, F impulse) const {
    const FactorEntry* row = row_of(axis.dof);
    const F geared = impulse * axis.ratio;
    for_path(axis.dof, [&](std::int32_t depth, RobotDofWork& dof) {
      add(dof.speed, get(row[depth].inverse) * get(dof.inverse_pivot) * geared);
    });
  }
};

}  // namespace kiln

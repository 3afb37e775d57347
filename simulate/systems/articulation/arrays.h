#pragma once

#include "simulate/engine/phase.h"
#include "simulate/engine/view.h"
#include "simulate/systems/articulation/state.h"

namespace kiln::articulation {

enum class RobotCounter : std::int32_t { saturated, count };

/// A block holds the work of eight envs, one to a lane. state.h gives the fields' units.
struct Arrays {
  RobotSizes robot_sizes;
  RobotView robots;
  std::int32_t exchanged_axes;  ///< In each env, once a program reads or writes them.

  Counters<RobotCounter> robot_counters;
  Sampled<RobotAxisParams> robot_axis_params;  ///< [envs, axes]
  Carried<RobotAxisState> robot_axes;          ///< [envs, axes]
  Scratch<RobotLinkWork> robot_link_work;      ///< [blocks, links]
  Scratch<RobotAxisWork> robot_axis_work;      ///< [blocks, axes]
  Scratch<RobotDofWork> robot_dof_work;        ///< [blocks, dofs]
  Scratch<FactorEntry> robot_factors;          ///< [blocks, entries]. L and L^-1.
  Scratch<LinkBasis<Block>> link_bases;        ///< [blocks, bases]. Jacobians times L^-1.
  Scratch<Saturation> saturations;             ///< [blocks, 8]. Flags.
  Scratch<RobotMomentum> robot_momenta;        ///< [blocks, trees]
  Zeroed<std::int32_t> unsolved_robots;  ///< [envs, trees]. 1 if its axes wait for AxisNewton.
  Scratch<NewtonAxis> newton_axes;       ///< [envs, axes]
  Scratch<NewtonDof> newton_dofs;        ///< [envs, dofs]
  Scratch<NewtonEntry> newton_entries;   ///< [envs, entries]
  /// [envs, links], with Features::couples_substeps. What such systems gave each link in this step,
  /// about its centre of mass [N s, N m s].
  Scratch<Wrench<float>> coupling_impulses;
  Scratch<AxisExchange> axis_exchange;  ///< [envs, axes], without those of floating bases.

  void list(const Sizes& n, ArrayList& list) {
    const std::int32_t blocks = Sizes::padded(n.envs) / block_lanes;
    list.add(robot_counters);
    list.add(robot_axis_params, robot_sizes.axes);
    list.add(robot_axes, robot_sizes.axes);
    list.add(robot_link_work, blocks * robot_sizes.links);
    list.add(robot_axis_work, blocks * robot_sizes.axes);
    list.add(robot_dof_work, blocks * robot_sizes.dofs);
    list.add(robot_factors, blocks * robot_sizes.entries);
    list.add(link_bases, blocks * robot_sizes.bases);
    list.add(saturations, blocks * block_lanes);
    list.add(robot_momenta, blocks * robot_sizes.trees);
    list.add(unsolved_robots, n.envs * robot_sizes.trees);
    list.add(newton_axes, n.envs * robot_sizes.axes);
    list.add(newton_dofs, n.envs * robot_sizes.dofs);
    list.add(newton_entries, n.envs * robot_sizes.entries);
    list.add(coupling_impulses, n.features.couples_substeps ? n.envs * robot_sizes.links : 0);
    list.add(axis_exchange, n.envs * exchanged_axes);
  }
};

inline const auto& counters_for(const Arrays& w, RobotCounter /*name*/) { return w.robot_counters; }

}  // namespace kiln::articulation

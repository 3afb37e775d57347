// Instantiates the robots' wide kernels for the width KILN_LANES.
#pragma once

#include "simulate/compute/run_lanes.h"
#include "simulate/systems/articulation/dynamics.h"
#include "simulate/systems/articulation/robot_solver.h"

namespace kiln {

KILN_WIDE_KERNEL(articulation::View, articulation::AccelerateRobots);
KILN_WIDE_KERNEL(articulation::View, articulation::PrepareLinkContacts);
KILN_WIDE_KERNEL(articulation::View, articulation::SolveRobots<Pass::solve>);
KILN_WIDE_KERNEL(articulation::View, articulation::SolveRobots<Pass::relax>);
KILN_WIDE_KERNEL(articulation::View, articulation::SolveRobots<Pass::restitution>);
KILN_WIDE_KERNEL(articulation::View, articulation::AdvanceRobots);
KILN_WIDE_KERNEL(articulation::View, articulation::PublishLinks);

}  // namespace kiln

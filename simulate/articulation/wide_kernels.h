// Instantiates the robots' wide kernels for the width KILN_LANES.
#pragma once

#include "simulate/articulation/dynamics.h"
#include "simulate/articulation/robot_solver.h"
#include "simulate/backend/run_lanes.h"

namespace kiln {

KILN_WIDE_KERNEL(AccelerateRobots);
KILN_WIDE_KERNEL(MeasureLinkContacts);
KILN_WIDE_KERNEL(SolveRobots<Pass::solve>);
KILN_WIDE_KERNEL(SolveRobots<Pass::relax>);
KILN_WIDE_KERNEL(SolveRobots<Pass::bounce>);
KILN_WIDE_KERNEL(AdvanceRobots);
KILN_WIDE_KERNEL(PublishLinks);

}  // namespace kiln

// Instantiates every wide kernel for the width KILN_LANES.
#pragma once

#include "simulate/backend/run_lanes.h"
#include "simulate/collide/tree.h"
#include "simulate/rigid/body_kernels.h"
#include "simulate/rigid/contact_solver.h"
#include "simulate/rigid/joint_solver.h"

namespace kiln {

KILN_WIDE_KERNEL(FindNewPairs);
KILN_WIDE_KERNEL(BeginBodies);
KILN_WIDE_KERNEL(IntegrateVelocities);
KILN_WIDE_KERNEL(IntegratePositions);
KILN_WIDE_KERNEL(PrepareContacts);
KILN_WIDE_KERNEL(KeepContactImpulses);
KILN_WIDE_KERNEL(SolveContacts<Pass::warm_start>);
KILN_WIDE_KERNEL(SolveContacts<Pass::solve>);
KILN_WIDE_KERNEL(SolveContacts<Pass::relax>);
KILN_WIDE_KERNEL(SolveContacts<Pass::bounce>);
KILN_WIDE_KERNEL(SolveJoints<Pass::warm_start>);
KILN_WIDE_KERNEL(SolveJoints<Pass::solve>);
KILN_WIDE_KERNEL(SolveJoints<Pass::relax>);

}  // namespace kiln

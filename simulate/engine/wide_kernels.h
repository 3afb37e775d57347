// Instantiates the engine's wide kernels.
#pragma once

#include "simulate/compute/run_lanes.h"
#include "simulate/engine/begin_bodies.h"
#include "simulate/engine/new_pairs.h"
#include "simulate/engine/stages.h"

namespace kiln {

KILN_WIDE_KERNEL(EngineView, FindNewPairs);
KILN_WIDE_KERNEL(EngineView, BeginBodies);

}  // namespace kiln

// Instantiates the wide kernels of deformables for the width KILN_LANES.
#pragma once

#include "simulate/backend/run_lanes.h"
#include "simulate/deformable/cloth_kernels.h"
#include "simulate/deformable/node_kernels.h"
#include "simulate/deformable/solid_kernels.h"
#include "simulate/particles/surface_kernels.h"

namespace kiln {

KILN_WIDE_KERNEL(PredictNodes);
KILN_WIDE_KERNEL(SettleNodes);
KILN_WIDE_KERNEL(RelaxSpringNodes);
KILN_WIDE_KERNEL(PullSprings);
KILN_WIDE_KERNEL(ProjectEdges);
KILN_WIDE_KERNEL(BendHinges);
KILN_WIDE_KERNEL(StretchMembranes);
KILN_WIDE_KERNEL(BlowOnSails);
KILN_WIDE_KERNEL(MeasureCells);
KILN_WIDE_KERNEL(SwellNodes);
KILN_WIDE_KERNEL(StrainCells);
KILN_WIDE_KERNEL(MeasureParticles);
KILN_WIDE_KERNEL(PushParticles);
KILN_WIDE_KERNEL(FindParticleNormals);
KILN_WIDE_KERNEL(TightenSurfaces);

}  // namespace kiln

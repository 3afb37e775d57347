// Instantiates the wide kernels of deformables for the width KILN_LANES.
#pragma once

#include "simulate/compute/run_lanes.h"
#include "simulate/systems/deformable/stages/cloth_kernels.h"
#include "simulate/systems/deformable/stages/node_kernels.h"
#include "simulate/systems/deformable/stages/solid_kernels.h"
#include "simulate/systems/deformable/stages/surface_tension_kernels.h"

namespace kiln {

KILN_WIDE_KERNEL(deformable::View, deformable::PredictNodes);
KILN_WIDE_KERNEL(deformable::View, deformable::UpdateNodeVelocities);
KILN_WIDE_KERNEL(deformable::View, deformable::RelaxSpringNodes);
KILN_WIDE_KERNEL(deformable::View, deformable::SpringForces);
KILN_WIDE_KERNEL(deformable::View, deformable::ProjectEdges);
KILN_WIDE_KERNEL(deformable::View, deformable::HingeForces);
KILN_WIDE_KERNEL(deformable::View, deformable::MembraneForces);
KILN_WIDE_KERNEL(deformable::View, deformable::AerodynamicForces);
KILN_WIDE_KERNEL(deformable::View, deformable::CellVolumeChanges);
KILN_WIDE_KERNEL(deformable::View, deformable::NodalVolumeStrain);
KILN_WIDE_KERNEL(deformable::View, deformable::CellForces);
KILN_WIDE_KERNEL(deformable::View, deformable::ParticlePressures);
KILN_WIDE_KERNEL(deformable::View, deformable::CorrectParticles);
KILN_WIDE_KERNEL(deformable::View, deformable::FindParticleNormals);
KILN_WIDE_KERNEL(deformable::View, deformable::SurfaceTension);

}  // namespace kiln

// What each block of a VTK time series holds in one frame. All is in the world frame, with Z up.
#pragma once

#include "io/export/vtk_grid.h"
#include "io/playback/chunk_channels.h"

namespace kiln {

VtkGrid body_grid(const RecordedEpisode& episode, const PosedFrame& frame);
VtkGrid bond_grid(const ChunkChannels& chunks, const PosedFrame& frame);
VtkGrid contact_grid(const RecordedEpisode& episode, const Frame& frame);

/// A cloth's triangles, a soft body's tetrahedra, or a vertex for each live particle.
VtkGrid node_grid(const Recording& recording, const RecordedDeformable& deformable,
                  const Frame& frame);
/// A soft body's finer surface.
VtkGrid surface_grid(const RecordedDeformable& deformable, const Frame& frame);

}  // namespace kiln

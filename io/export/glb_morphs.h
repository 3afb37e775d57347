// Deformables in glTF, which can move vertices only by morph targets: here, one for each frame.
#pragma once

#include <span>

#include "io/export/gltf.h"
#include "io/playback/recorded_deformable.h"

namespace kiln {

/// The bytes that a deformable with this many points takes in each frame.
std::size_t morph_bytes(const RecordedDeformable& deformable, std::size_t points);

/// Adds a mesh that has the first frame's shape, and a target for each later one. A particle is an
/// octahedron, of no size while it is not alive. Gives nothing if there is nothing to see.
std::optional<std::size_t> add_morphing_mesh(GltfBuilder& gltf,
                                             const RecordedDeformable& deformable,
                                             std::span<const NodePositions> frames);

/// An accessor of the weights with which each of `frames` shows its own target alone.
std::size_t add_morph_weights(GltfBuilder& gltf, std::size_t frames);

}  // namespace kiln

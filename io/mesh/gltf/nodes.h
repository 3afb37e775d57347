#pragma once

#include <vector>

#include "io/mesh/gltf/data.h"
#include "io/mesh/mesh_instance.h"

namespace kiln {

struct PlacedGltfMesh {
  int mesh;  ///< Not yet checked.
  AffineTransform transform;
};

/// Every copy of a mesh that the default scene draws, in the order of its tree. A library without
/// a scene stands for all that it holds.
std::vector<PlacedGltfMesh> place_gltf_meshes(const GltfModel& model, GltfData& data);

}  // namespace kiln

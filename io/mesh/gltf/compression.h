// EXT_meshopt_compression and KHR_draco_mesh_compression. Damage throws InputError.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/mesh/gltf/model.h"

namespace draco {
class Mesh;
}

namespace kiln {

/// The bytes of the buffer view that has this extension.
std::string decode_meshopt(std::string_view packed, const tinygltf::Value& extension,
                           const GltfModel& model);

class DracoMesh {
 public:
  DracoMesh(std::string_view packed, const GltfModel& model);

  /// Three for each triangle.
  std::vector<double> indices() const;

  /// `width` values for each vertex, of the attribute that has this id within the Draco data.
  std::vector<double> attribute(int id, std::size_t width, bool is_normalized) const;

 private:
  const GltfModel& model_;
  std::shared_ptr<draco::Mesh> mesh_;
};

}  // namespace kiln

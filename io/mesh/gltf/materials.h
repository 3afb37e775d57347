#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "cook/soup.h"
#include "io/mesh/gltf/data.h"

namespace kiln {

/// The UV set that a material is drawn with, and its KHR_texture_transform.
struct GltfUvMapping {
  int set = 0;
  std::array<double, 2> offset{0, 0};
  std::array<double, 2> scale{1, 1};
  double sine = 0;
  double cosine = 1;

  /// From glTF's v, which points down, to kiln's, which points up.
  std::array<float, 2> operator()(double u, double v) const;
};

struct GltfMaterial {
  std::int32_t number = -1;  ///< Among the soup's materials.
  GltfUvMapping uvs;
};

/// Adds to a soup the materials that are used, and their textures.
class GltfMaterials {
 public:
  GltfMaterials(const GltfModel& model, GltfData& data, Soup& soup)
      : model_(model), data_(data), soup_(soup) {}

  /// -1 is the format's default material.
  const GltfMaterial& use(int index);

 private:
  std::int32_t use_texture(int index);
  std::int32_t add_image(const tinygltf::Image& image);

  const GltfModel& model_;
  GltfData& data_;
  Soup& soup_;
  std::map<int, GltfMaterial> materials_;
  std::map<int, std::int32_t> images_;
};

}  // namespace kiln

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/vector.h"

namespace kiln {

/// Vertex indices, counter-clockwise seen from outside. Edge k runs from corner k to corner k + 1.
using Triangle = std::array<std::int32_t, 3>;

template <class T>
struct BasicMesh {
  std::vector<Vec3<T>> vertices;
  std::vector<Triangle> triangles;
};

/// Assets hold float32. Algorithms that make new vertices work in double.
using Mesh = BasicMesh<float>;
using Meshd = BasicMesh<double>;

}  // namespace kiln

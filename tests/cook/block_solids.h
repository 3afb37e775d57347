// Solids with known volumes, for tests of cutting.
#pragma once

#include <functional>
#include <map>

#include "cook/mesh.h"
#include "core/elementary.h"

namespace kiln {

using BlockFilter = std::function<bool(int x, int y, int z)>;

/// The surface of the unit cubes that `filled` picks from a grid with its corner at the origin.
inline Mesh block_solid(const std::array<int, 3>& size, const BlockFilter& filled) {
  using Point = std::array<int, 3>;
  const auto is_filled = [&](const Point& p) {
    for (int axis = 0; axis < 3; ++axis) {
      if (p[axis] < 0 || p[axis] >= size[axis]) return false;
    }
    return filled(p[0], p[1], p[2]);
  };
  Mesh mesh;
  std::map<Point, std::int32_t> numbers;
  const auto add_square = [&](Point corner, int u, int v) {
    std::array<std::int32_t, 4> quad{};
    for (int k = 0; k < 4; ++k) {
      const auto [entry, is_new] = numbers.try_emplace(corner, numbers.size());
      if (is_new) mesh.vertices.push_back(to_float(Vec3<int>{corner[0], corner[1], corner[2]}));
      quad[k] = entry->second;
      corner[k % 2 == 0 ? u : v] += k < 2 ? 1 : -1;
    }
    mesh.triangles.push_back({quad[0], quad[1], quad[2]});
    mesh.triangles.push_back({quad[0], quad[2], quad[3]});
  };
  for (int i = 0; i < size[0] * size[1] * size[2]; ++i) {
    const Point block{i % size[0], i / size[0] % size[1], i / (size[0] * size[1])};
    if (!is_filled(block)) continue;
    for (int axis = 0; axis < 3; ++axis) {
      Point above = block;
      Point below = block;
      ++above[axis];
      --below[axis];
      if (!is_filled(above)) add_square(above, (axis + 1) % 3, (axis + 2) % 3);
      if (!is_filled(below)) add_square(block, (axis + 2) % 3, (axis + 1) % 3);
    }
  }
  return mesh;
}

inline Mesh full_block(int x, int y, int z) {
  return block_solid({x, y, z}, [](int, int, int) { return true; });
}

/// A cube of side 4 with a cavity of side 2.
inline Mesh hollow_block() {
  return block_solid({4, 4, 4},
                     [](int x, int y, int z) { return x % 3 == 0 || y % 3 == 0 || z % 3 == 0; });
}

/// A ring of radius 1 about z. A tube radius above 1 makes it pass through itself.
inline Mesh ring_solid(double tube_radius, int around, int across) {
  Mesh mesh;
  const auto at = [&](int i, int j) { return i % around * across + j % across; };
  for (int i = 0; i < around; ++i) {
    for (int j = 0; j < across; ++j) {
      const double u = 2 * pi * i / around;
      const double v = 2 * pi * j / across;
      const double reach = 1 + tube_radius * kiln::cos(v);
      mesh.vertices.push_back(
          to_float(Vec3d{reach * kiln::cos(u), reach * kiln::sin(u), tube_radius * kiln::sin(v)}));
      mesh.triangles.push_back({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
      mesh.triangles.push_back({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
    }
  }
  return mesh;
}

}  // namespace kiln

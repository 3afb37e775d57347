// How the shells of one mesh lie in and across each other.
#pragma once

#include <cstdint>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

/// The sets of triangles that turn as one. The closed ones are numbered first.
struct Shells {
  std::int32_t count = 0;
  std::int32_t closed = 0;
  std::vector<std::int32_t> of_triangle;
  std::vector<bool> reversed;  ///< For each triangle: whether it is wound against its shell.
};

/// Of the closed shells alone.
struct ShellLayout {
  std::vector<double> volumes;  ///< Six times each one's; negative if it faces inward.
  std::vector<std::int32_t> smallest_first;
  std::vector<std::int32_t> parent;  ///< For each: the smallest that encloses it, or -1.
  bool surfaces_cross = false;       ///< Two cut through each other; touching is not that.
};

ShellLayout find_shell_layout(const Mesh& mesh, const Shells& shells);

}  // namespace kiln

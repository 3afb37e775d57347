// How the closed shells of one mesh lie in and across each other.
#pragma once

#include <cstdint>
#include <vector>

#include "cook/adjacency.h"

namespace kiln {

struct ShellLayout {
  std::vector<std::int32_t> parent;  ///< For each shell: the smallest that encloses it, or -1.
  bool surfaces_cross = false;       ///< Two shells cut through each other; touching is not that.
};

/// Triangles of shell -1 are left out. `volumes` are signed and to any one scale, with the
/// triangles that are marked in `reversed` taken the other way round.
ShellLayout find_shell_layout(const Mesh& mesh, const Components& shells,
                              const std::vector<double>& volumes,
                              const std::vector<bool>& reversed);

}  // namespace kiln

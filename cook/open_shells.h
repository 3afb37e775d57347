// Which way open shells should face. They have no volume to tell by, but the generalised winding
// number on a surface is still near 1/2 if a solid lies behind it, and near -1/2 if one lies in
// front. On a sheet, such as a terrain, it is near 0.
#pragma once

#include <vector>

#include "cook/shells.h"

namespace kiln {

/// An entry for each shell.
struct OpenShellVerdict {
  std::vector<bool> is_inside_out;     ///< Never set for a closed shell.
  std::vector<bool> is_in_open_solid;  ///< Set for an inward closed shell that is its cavity.
};

OpenShellVerdict judge_open_shells(const Mesh& mesh, const Shells& shells);

}  // namespace kiln

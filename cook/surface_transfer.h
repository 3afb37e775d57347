#pragma once

#include "cook/asset.h"

namespace kiln {

/// The look of a new mesh that lies on or near `source`. Each triangle takes the material of the
/// nearest source triangle, and texture coordinates from that side of any seam. Normals are left
/// out, since they would not fit the new triangles.
Surface transfer_surface(const Mesh& source, const Surface& surface, const Mesh& target);

}  // namespace kiln

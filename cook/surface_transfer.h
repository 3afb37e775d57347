#pragma once

#include "cook/asset.h"

namespace kiln {

/// The Surface of a new mesh that lies on or near `source`. Each triangle takes the material of the
/// nearest source triangle, and texture coordinates from that side of any seam. Normals are left
/// out, since they would not fit the new triangles.
Surface transfer_surface(const Mesh& source, const Surface& surface, const Mesh& target);

/// The source's normals at the corners of a target that lies close to it, and none if it has none.
/// Where they do not suit a target's triangle, it gets its own.
std::vector<std::array<Vec3f, 3>> transfer_normals(const Mesh& source, const Surface& surface,
                                                   const Mesh& target);

}  // namespace kiln

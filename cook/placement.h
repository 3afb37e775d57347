#pragma once

#include "cook/cook.h"

namespace kiln {

/// The rotation that stands a model with this up axis upright in a world with Z up.
Mat3d rotation_to_z_up(UpAxis up);

/// Applies the unit, up axis, scale, fit, centring and translation in double precision, and then
/// rounds to float32. The soup's mesh is used up, and its normals are turned in place.
Mesh place_soup(Soup& soup, const CookOptions& options, CookReport& report);

}  // namespace kiln

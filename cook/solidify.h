// Open, self-intersecting or many-part triangles -> a closed solid.
#pragma once

#include <cstdint>

#include "cook/asset.h"

namespace kiln {

struct SolidifyReport {
  enum class Method : std::uint8_t { unchanged, filled, remeshed };

  Method method = Method::unchanged;
  std::int32_t holes = 0;      ///< How many were filled.
  double cell_size = 0;        ///< The remeshing cell; finer detail is lost [m].
  double sheet_thickness = 0;  ///< Given to parts that enclose nothing; 0 if there are none [m].
};

/// Makes a welded mesh, wound outward, into a closed manifold one, and keeps `surface` in step.
///
/// A mesh that already bounds a solid is left alone. Otherwise its holes are filled, if that gives
/// one. Otherwise it is remeshed: overlapping parts become their union, and sheets get a thickness.
SolidifyReport solidify(Mesh& mesh, Surface& surface);

}  // namespace kiln

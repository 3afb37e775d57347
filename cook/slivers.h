#pragma once

#include <cstdint>

#include "cook/asset.h"

namespace kiln {

/// Whether a triangle has no area, or a normal that float32 arithmetic finds to be zero from one of
/// its corners.
bool is_degenerate(const Vec3f& a, const Vec3f& b, const Vec3f& c);

/// Leaves no degenerate triangle, and opens no edge that was closed. No triangle may have a
/// repeated corner. Returns how many were degenerate.
std::int64_t mend_slivers(Mesh& mesh, Surface& surface);

}  // namespace kiln

// Wendland's C2 kernel, unscaled: (1 - q)^4 (1 + 4 q), where q is distance over its radius R.
// Its gradient is -20 / R^2 (1 - q)^3 times the offset. Particles do not pair up under it.
#pragma once

#include "core/lanes.h"

namespace kiln::deformable {

/// The kernel's radius, in spacings of the coarsest particles.
inline constexpr double kernel_spacings = 2;

template <class F>
struct KernelSample {
  F q, remaining, slope;  ///< q, 1 - q and (1 - q)^3.

  KILN_INLINE KernelSample(F squared_distance, float inverse_radius)
      : q(min(sqrt(squared_distance) * inverse_radius, F(1.0F))),
        remaining(1.0F - q),
        slope(remaining * remaining * remaining) {}

  KILN_INLINE F value() const { return slope * remaining * (1.0F + 4.0F * q); }

  /// The slope of a flatter kernel, which is less sensitive to particle disorder.
  KILN_INLINE F broad() const { return 1.0F - q * q; }
};

}  // namespace kiln::deformable

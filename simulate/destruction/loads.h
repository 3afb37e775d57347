#pragma once

#include "simulate/arrays.h"

namespace kiln {

/// Adds an impulse, at `arm` from the centre of the column's carrier, and an angular impulse to
/// the load of a chunk. All are in the world frame. Other columns ignore it.
KILN_HOST_DEVICE inline void add_chunk_load(const Arrays& w, std::int32_t env, std::int32_t column,
                                            const Vec3f& arm, const Vec3f& linear,
                                            const Vec3f& angular, bool impact) {
  if (w.sizes.destructibles == 0 || column == world_body) return;
  const std::int32_t index = env * w.sizes.bodies + column;
  const double scale = w.chunks[index].load_scale;
  if (scale == 0) return;
  const Body& body = w.bodies[carrier_slot(w, env, column)];
  const Quatf& q = body.motion.orientation;
  const Vec3f lever = unrotate(q, arm) + (body.local_center - w.columns[index].center_of_mass);
  const Vec3f push = unrotate(q, linear);
  const Vec3f turn = cross(lever, push) + unrotate(q, angular);
  ChunkLoad& load = w.chunk_loads[index];
  for (int axis = 0; axis < 6; ++axis) {
    const double value = scale * (axis < 3 ? push[axis] : turn[axis - 3]);
    const auto fixed = static_cast<std::int64_t>(clamp(value, -0x1p56, 0x1p56));
    atomic_add(load.impulse[axis], static_cast<std::uint64_t>(fixed));
  }
  if (impact) atomic_set(load.impacted, 1);
}

KILN_INLINE Screw load_impulse(const ChunkLoad& load, double scale) {
  const auto at = [&](int axis) {
    return static_cast<double>(static_cast<std::int64_t>(load.impulse[axis])) / scale;
  };
  return {{at(0), at(1), at(2)}, {at(3), at(4), at(5)}};
}

}  // namespace kiln

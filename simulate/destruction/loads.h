#pragma once

#include "simulate/arrays.h"
#include "simulate/backend/fixed_point.h"

namespace kiln {

/// The fractured body, among all envs, that a column is a chunk of; negative if it is none.
KILN_INLINE std::int32_t destructible_of(const Arrays& w, std::int32_t env, std::int32_t column) {
  if (w.sizes.destructibles == 0 || column < 0) return -1;
  const std::int32_t owner = w.chunk_owners[env * w.sizes.bodies + column];
  return owner == 0 ? -1 : env * w.sizes.destructibles + owner - 1;
}

/// Adds an impulse, at `arm` from the centre of the column's carrier, and an angular impulse to
/// the load of a chunk. All are in the world frame. Other columns ignore it.
KILN_HOST_DEVICE inline void add_chunk_load(const Arrays& w, std::int32_t env, std::int32_t column,
                                            const Vec3f& arm, const Vec3f& linear,
                                            const Vec3f& angular, bool impact) {
  const std::int32_t destructible = destructible_of(w, env, column);
  if (destructible < 0) return;
  const std::int32_t index = env * w.sizes.bodies + column;
  const Body& body = w.bodies[carrier_slot(w, env, column)];
  const Quatf& q = body.motion.orientation;
  const Vec3f lever = unrotate(q, arm) + (body.local_center - w.columns[index].center_of_mass);
  const Vec3f push = unrotate(q, linear);
  const Vec3f turn = cross(lever, push) + unrotate(q, angular);
  const auto add = [&](std::uint64_t& sum, float value) {
    add_fixed(sum, w.destructibles[destructible].load_scale * value);
  };
  ChunkLoad& load = w.chunk_loads[index];
  for (int axis = 0; axis < 3; ++axis) {
    add(load.impulse[axis], push[axis]);
    add(load.impulse[3 + axis], turn[axis]);
  }
  // A sudden twist alone is an impact too.
  if (impact) add(load.impact, length(push));
  if (impact) atomic_add(load.impact, std::uint64_t{1});
  atomic_set(w.destructible_work[destructible].loaded, 1);
}

KILN_INLINE Screw load_impulse(const ChunkLoad& load, double scale) {
  const double unit = 1 / scale;
  const auto at = [&](int axis) { return fixed_value(load.impulse[axis]) * unit; };
  return {{at(0), at(1), at(2)}, {at(3), at(4), at(5)}};
}

}  // namespace kiln

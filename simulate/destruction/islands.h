// Chunks that bonds hold together move as one body, in the slot of the lowest of them.
#pragma once

#include "simulate/rigid/extent.h"

namespace kiln {

/// One fractured body in one env. Chunks are named by their columns.
struct Destructible {
  const Arrays& w;
  std::int32_t env;
  const DestructibleParams& params;

  KILN_INLINE Destructible(const Arrays& arrays, std::int32_t index)
      : w(arrays), env(index / arrays.sizes.destructibles), params(arrays.destructibles[index]) {}

  KILN_INLINE std::int32_t slot(std::int32_t chunk) const { return env * w.sizes.bodies + chunk; }
  KILN_INLINE const BodyParams& column(std::int32_t chunk) const { return w.columns[slot(chunk)]; }
  KILN_INLINE ChunkState& state(std::int32_t chunk) const { return w.chunks[slot(chunk)]; }
  KILN_INLINE ChunkWork& work(std::int32_t chunk) const { return w.chunk_work[slot(chunk)]; }
  KILN_INLINE std::int32_t& carrier(std::int32_t chunk) const { return w.carriers[slot(chunk)]; }
  KILN_INLINE Body& body(std::int32_t chunk) const { return w.bodies[slot(chunk)]; }

  template <class Visit>
  KILN_INLINE void for_chunks(Visit visit) const {
    for (std::int32_t chunk = params.bodies.first; chunk < params.bodies.end(); ++chunk) {
      if (column(chunk).type != BodyType::absent) visit(chunk);
    }
  }

  /// Calls `visit(bond, index)` for each bond and pin that holds.
  template <class Visit>
  KILN_INLINE void for_bonds(Visit visit) const {
    const std::int32_t first = env * w.sizes.bonds + params.bonds.first;
    for (std::int32_t index = first; index < first + params.bonds.count; ++index) {
      if (w.bonds[index].health > 0) visit(w.bond_params[index], index);
    }
  }
};

/// Sets each chunk's `parent` to the lowest chunk of its island, and `pinned` on that one.
KILN_HOST_DEVICE inline void find_islands(const Destructible& d) {
  const auto root = [&](std::int32_t chunk) {
    while (d.work(chunk).parent != chunk) {
      chunk = d.work(chunk).parent = d.work(d.work(chunk).parent).parent;
    }
    return chunk;
  };
  d.for_chunks([&](std::int32_t chunk) {
    d.work(chunk).parent = chunk;
    d.work(chunk).pinned = 0;
  });
  d.for_bonds([&](const BondParams& bond, std::int32_t /*index*/) {
    if (bond.body_b == world_body) return;
    const std::int32_t a = root(bond.body_a);
    const std::int32_t b = root(bond.body_b);
    d.work(max(a, b)).parent = min(a, b);
  });
  d.for_chunks([&](std::int32_t chunk) { d.work(chunk).parent = root(chunk); });
  d.for_bonds([&](const BondParams& bond, std::int32_t /*index*/) {
    if (bond.body_b == world_body) d.work(d.work(bond.body_a).parent).pinned = 1;
  });
}

/// Makes the body of a new island. It moves as that part of the old body did, so the pieces keep
/// the linear and angular momentum of the whole.
KILN_HOST_DEVICE inline void make_island_body(const Destructible& d, std::int32_t root) {
  const ChunkWork& sums = d.work(root);
  Body body = d.body(d.carrier(root));
  const Vec3d center = sums.moment / sums.mass;
  const Vec3d arm = rotate(to_double(body.motion.orientation),
                           to_double(to_float(center)) - to_double(body.local_center));
  body.type = sums.pinned != 0 ? BodyType::fixed : BodyType::dynamic;
  body.center += arm;
  body.local_center = to_float(center);
  body.mass = static_cast<float>(sums.mass);
  body.inertia = to_symmetric(to_float(sums.inertia - point_inertia(center) * sums.mass));
  body.motion.velocity += cross(body.motion.angular_velocity, to_float(arm));
  if (sums.pinned != 0) body.motion = {.orientation = body.motion.orientation};
  body.radius = 0;
  body.thickness = 0;
  body.rest_time = 0;
  body.asleep = 0;
  body.island = 0;
  body.rebuilt = 1;
  derive_response(body, d.column(root));
  d.body(root) = body;
}

/// After find_islands, gives new bodies to the chunks whose carrier is marked `split`.
KILN_HOST_DEVICE inline void rebuild_islands(const Destructible& d) {
  const auto changed = [&](std::int32_t chunk) { return d.work(d.carrier(chunk)).split != 0; };
  d.for_chunks([&](std::int32_t chunk) {
    if (!changed(chunk)) return;
    ChunkWork& sums = d.work(d.work(chunk).parent);
    if (d.work(chunk).parent == chunk) {
      sums.mass = 0;
      sums.moment = {};
      sums.inertia = {};
    }
    const BodyParams& own = d.column(chunk);
    const Vec3d center = to_double(own.center_of_mass);
    sums.mass += own.mass;
    sums.moment += center * own.mass;
    sums.inertia = sums.inertia + to_double(own.inertia) + point_inertia(center) * own.mass;
  });
  // Downwards, because the old body lies in the lowest slot and the others are made from it.
  for (std::int32_t chunk = d.params.bodies.end() - 1; chunk >= d.params.bodies.first; --chunk) {
    if (d.column(chunk).type != BodyType::absent && changed(chunk) &&
        d.work(chunk).parent == chunk) {
      make_island_body(d, chunk);
    }
  }
  d.for_chunks([&](std::int32_t chunk) {
    if (!changed(chunk)) return;
    d.carrier(chunk) = d.work(chunk).parent;
    if (d.carrier(chunk) != chunk) d.body(chunk) = absent_body();
    enclose_colliders(d.w, d.env, chunk);
  });
}

}  // namespace kiln

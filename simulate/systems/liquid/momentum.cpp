// The grid's surface and walls lie between its points, so it keeps momentum only to first order.
// What a sub-step has lost goes back to the particles, by how hard each was pushed.
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

Vec3d impulse_on_movers(const Pool& pool) {
  Vec3d sum{};
  for (const Mover& mover : pool.movers.all) sum += mover.impulse.linear;
  for (const Vec3d& impulse : pool.soft.impulses) sum += impulse;
  return sum;
}

}  // namespace

void note_momentum(Pool& pool) {
  pool.first_impulse = impulse_on_movers(pool);
  pool.ballistic.clear();
  for (const Marker& marker : pool.markers)
    pool.ballistic.push_back(pool.particles[marker.particle].velocity +
                             to_float(pool.gravity * pool.h));
}

void restore_momentum(Pool& pool, double calm) {
  constexpr double most_share = 1;  // Of a particle's own change of velocity.
  // The loads that these put on walls are less exact than the flow is.
  if (pool.is_viscous || pool.tension > 0) return;
  const auto change_of = [&](std::size_t i) {
    return to_double(pool.particles[pool.markers[i].particle].velocity - pool.ballistic[i]);
  };
  Vec3d gained = impulse_on_movers(pool) - pool.first_impulse;
  double pushed = 0;
  for (std::size_t i = 0; i < pool.markers.size(); ++i) {
    if (pool.markers[i].is_driven) return;  // An emitter's thrust is unknown.
    const SetParams& set = pool.sets[pool.markers[i].set];
    gained += change_of(i) * (set.density * set.volume());
    pushed += length(change_of(i)) * (set.density * set.volume());
  }
  // Near rest, the difference is the error of the walls' loads, and must move nothing.
  const Vec3d share = gained * ((calm - 1) / (max(pushed, length(gained) / most_share) + 1e-300));
  for (std::size_t i = 0; i < pool.markers.size(); ++i)
    pool.particles[pool.markers[i].particle].velocity += to_float(share * length(change_of(i)));
}

}  // namespace kiln::liquid

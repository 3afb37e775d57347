// The sampled parameters and the state of liquids.
#pragma once

#include <vector>

#include "simulate/engine/view.h"
#include "simulate/systems/deformable/data/sink.h"

namespace kiln::elastic {
class Forecast;
struct View;
}  // namespace kiln::elastic

namespace kiln::liquid {

/// Values of Env::fault.
inline constexpr std::int32_t state_not_finite = -40;
inline constexpr std::int32_t pressure_not_solved = -41;

/// One entry of `particles`, or one copy of it.
struct SetParams {
  Range particles;
  std::int32_t pool;    ///< The first of the sets that it shares a grid with.
  std::int32_t filter;  ///< Sets of one `group` and `mask` have one number, below 64.
  std::uint32_t group, mask;
  std::int32_t carrier;  ///< The column of its emitter's body, or `world_body`.
  Vec3d corner;          ///< Of a cell of its initial lattice, world frame [m].
  double spacing;        ///< [m]
  double rest_offset;    ///< [m]
  double density;        ///< [kg/m^3]
  double viscosity;      ///< [Pa s]
  double cohesion;       ///< [Pa]
  double tension;        ///< [N/m]
  double damping;        ///< [1/s]
  double nozzle_time;    ///< For how long an emitter drives a particle [s].

  double volume() const { return spacing * spacing * spacing; }
};

inline constexpr double present_at_start = -1;
inline constexpr double left_out = 1e300;

/// When and how a particle appears, in the frame of its emitter's body.
struct Birth {
  double time;  ///< [s], or `present_at_start` or `left_out`.
  Vec3d position;
  Vec3f velocity;
};

enum class Life : std::int16_t { unborn, alive, removed };

/// World frame.
struct Particle {
  Vec3d position;  ///< [m]
  Vec3f velocity;  ///< [m/s]
  Mat3f gradient;  ///< Row a is the gradient of the velocity along axis a [1/s].
  float pressure;  ///< [Pa]
  Life life;
  std::int16_t is_lone;  ///< In the last sub-step it was too far from others to need the grid.
};
static_assert(sizeof(Particle) == 80, "checkpoints copy a Particle, so it must have no padding");

/// The space that a dynamic body takes, in its own frame.
struct Displacement {
  double volume;   ///< 0 if it is not known [m^3].
  Vec3d centroid;  ///< From the centre of mass [m].
  Vec3d extents;   ///< [m]
};

/// All of an episode's liquids sleep together.
struct Rest {
  Vec3f gravity;  ///< That of the last step [m/s^2].
  float time;     ///< For how long they have barely moved [s].
  std::int32_t is_asleep;
};

/// The liquids' mean wrench on a body in the last step that they took. World frame [N, N m].
struct Load {
  Vec3f force, torque;
  Vec3f velocity, angular_velocity;     ///< With which they expected it to end [m/s, rad/s].
  Vec3f support_force, support_torque;  ///< What they took its wheels to give.
  std::int32_t is_touched;
};

struct LiquidSizes {
  std::int32_t sets, particles, sinks;
};

struct Pool;

struct Arrays {
  LiquidSizes liquid_sizes;
  /// [envs]. Workspaces in the host's memory, of which no step reads what an earlier one left.
  std::vector<Pool>* pools;
  elastic::Forecast* forecasts;      ///< [envs]. Workspaces too.
  const elastic::View* deformables;  ///< Null if the scene has none.

  Sampled<SetParams> liquid_sets;          ///< [envs, sets]
  Sampled<Birth> births;                   ///< [envs, particles]
  Sampled<deformable::Sink> liquid_sinks;  ///< [envs, sinks]
  Sampled<Displacement> displacements;     ///< [envs, bodies]
  Carried<Particle> particles;             ///< [envs, particles]
  Carried<Rest> rests;                     ///< [envs]
  Carried<Load> loads;                     ///< [envs, bodies]

  void list(const Sizes& n, ArrayList& list) {
    list.add(liquid_sets, liquid_sizes.sets);
    list.add(births, liquid_sizes.particles);
    list.add(liquid_sinks, liquid_sizes.sinks);
    list.add(displacements, n.bodies);
    list.add(particles, liquid_sizes.particles);
    list.add(rests, 1);
    list.add(loads, n.bodies);
  }
};

struct View : Join<Contacts, Arrays> {
  using Join::Join;
};

/// One env's share of an array with `each` items for every env.
template <class T>
Span<T> items_of(Span<T> array, std::int32_t env, std::int32_t each) {
  return {array.data + std::ptrdiff_t{env} * each, each};
}

template <class T>
std::int32_t count_of(const std::vector<T>& items) {
  return static_cast<std::int32_t>(items.size());
}

}  // namespace kiln::liquid

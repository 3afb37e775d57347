#pragma once

#include "simulate/engine/phase.h"
#include "simulate/engine/view.h"

namespace kiln::toy {

/// A thruster pushes a body upwards, and weighs the island that the body is in.
struct Thruster {
  std::int32_t column;
  float force;  ///< [N]
};

struct Readings {
  double impulse;      ///< Given so far [N s].
  double island_mass;  ///< In the last step [kg].
  std::int32_t island_bodies, island_contacts;
};

struct Arrays {
  std::int32_t thruster_count;  ///< In each env.

  Sampled<Thruster> thrusters;  ///< [envs, thrusters]
  Carried<Readings> readings;   ///< [envs, thrusters]

  void list(const Sizes& /*n*/, ArrayList& list) {
    list.add(thrusters, thruster_count);
    list.add(readings, thruster_count);
  }
};

struct View : Join<Contacts, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

}  // namespace kiln::toy

#pragma once

#include "simulate/engine/bvh.h"
#include "simulate/systems/articulation/arrays.h"
#include "simulate/systems/joints/arrays.h"
#include "simulate/systems/sensor/params.h"

namespace kiln::sensor {

struct Arrays {
  SensorSizes sensor_sizes;

  Sampled<SensorParams> sensors;          ///< [envs, sensors]. Mounts and noise.
  Signal<float> sensor_values;            ///< [envs, values]. Delay lines, in their sensors' units.
  Scratch<ContactTally> contact_tallies;  ///< [envs, sensors]. Impulse sums [N s].
  Scratch<BvhRoots> ray_roots;  ///< [envs, sensors]. Where the rays of a scanner start in the BVH.

  void list(const Sizes& n, ArrayList& list) {
    list.add(sensors, sensor_sizes.count);
    list.add(sensor_values, sensor_sizes.values);
    list.add(contact_tallies, n.envs * sensor_sizes.count);
    list.add(ray_roots, n.envs * sensor_sizes.count);
  }
};

struct View : Join<Contacts, joints::Arrays, articulation::Arrays, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

}  // namespace kiln::sensor

#pragma once

#include "simulate/engine/bvh.h"
#include "simulate/systems/articulation/arrays.h"
#include "simulate/systems/joints/arrays.h"
#include "simulate/systems/sensor/params.h"

namespace kiln::sensor {

/// What changes a link's momentum in one step. World frame.
struct LinkBalance {
  Vec3d center, origin;  ///< At the start [m].
  /// About the centre of mass [N s, N m s]: at the start, and from all but contacts and joints.
  articulation::Wrench<float> momentum, given;
  ExactSum sums[6];                      ///< Likewise, from contacts and ordinary joints.
  articulation::Wrench<float> children;  ///< The loads of their joints, about its origin [N, N m].
};

struct Arrays {
  SensorSizes sensor_sizes;

  Sampled<SensorParams> sensors;          ///< [envs, sensors]. Mounts and noise.
  Signal<float> sensor_values;            ///< [envs, values]. Delay lines, in their sensors' units.
  Scratch<ContactTally> contact_tallies;  ///< [envs, sensors]. Impulse sums [N s].
  Scratch<BvhRoots> ray_roots;  ///< [envs, sensors]. Where the rays of a scanner start in the BVH.
  Scratch<LinkBalance> link_balances;  ///< [envs, loaded_links]
  /// [envs, loaded_links]. What each link's joint exerts on it, about its origin [N, N m].
  Carried<articulation::Wrench<float>> link_loads;

  void list(const Sizes& n, ArrayList& list) {
    list.add(sensors, sensor_sizes.count);
    list.add(sensor_values, sensor_sizes.values);
    list.add(contact_tallies, n.envs * sensor_sizes.count);
    list.add(ray_roots, n.envs * sensor_sizes.count);
    list.add(link_balances, n.envs * sensor_sizes.loaded_links);
    list.add(link_loads, sensor_sizes.loaded_links);
  }
};

struct View : Join<Contacts, joints::Arrays, articulation::Arrays, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

/// A sleeping contact is not solved. It goes on carrying what it did in its last sub-step.
KILN_INLINE bool is_sleeping_contact(const Contacts& w, std::int32_t slot) {
  const ContactEdge edge = w.contact_edges[slot];
  return edge.points > 0 && !is_awake(w, edge.body_a) && !is_awake(w, edge.body_b) &&
         w.contacts[slot].collider_a >= 0;
}

}  // namespace kiln::sensor

#include "simulate/world/fault.h"

#include <fmt/core.h>

namespace kiln {

std::string describe_fault(const Model& model, const Sizes& sizes, const Env& env) {
  if (env.fault == too_many_pairs) {
    return fmt::format("more than {} pairs of shapes are near each other at step {}",
                       sizes.pair_capacity(), env.step);
  }
  if (env.fault == too_many_surface_pairs) {
    return fmt::format(
        "more than {} parts of deformables are near each other at step {}: one has collapsed or "
        "blown up, or has too large a rest_offset",
        sizes.deformables.pairs, env.step);
  }
  if (env.fault == too_many_neighbours) {
    return fmt::format(
        "a particle has {} neighbours or more at step {}; raise max_speed, or give emitters room",
        sizes.deformables.neighbours, env.step);
  }
  if (env.fault >= sizes.bodies) {
    const DeformableLayout& layout = model.deformables.layouts[env.fault - sizes.bodies];
    return fmt::format("the state of {}.{} is not finite at step {}", layout.group, layout.name,
                       env.step);
  }
  return fmt::format("the state of body '{}' is not finite at step {}", model.body_names[env.fault],
                     env.step);
}

}  // namespace kiln

#pragma once

#include "simulate/solvers/tgs/arrays.h"
#include "simulate/systems/articulation/arrays.h"
#include "simulate/systems/joints/arrays.h"

namespace kiln::articulation {

/// The solver's arrays are only passed on, to tgs::ArticulatedContacts.
struct View : Join<Contacts, tgs::Arrays, joints::Arrays, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

/// `import_axes` changes nothing if it sets Counter::refused.
enum class RobotRequest : std::int32_t { export_axes, import_axes };

/// Whether the reduced coordinates give a moving link its result in this step. Under `auto` they
/// are stepped for all robots of an env or for none, but count only in fixed islands.
KILN_INLINE bool is_moved_by_passes(const Bodies& w, std::int32_t env, std::int32_t link) {
  const std::int32_t slot = slot_of_link(w, env, link);
  return !w.sizes.features.adaptive ||
         (w.bodies[slot].asleep == 0 && method_of(w, slot) == IslandMethod::fixed);
}

}  // namespace kiln::articulation

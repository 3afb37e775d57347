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

}  // namespace kiln::articulation

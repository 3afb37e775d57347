// From a scene's actions to the inputs that they write. They are planned after all systems.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simulate/scene/actions.h"
#include "simulate/scene/plan.h"

namespace kiln {

Controls plan_actions(Planner& planner, const SampledEntry& scene);

/// In `pattern`, * stands for any text within one name or key, and a vector stands for its x, y and
/// z.
bool names_input(std::string_view pattern, std::string_view path);

}  // namespace kiln

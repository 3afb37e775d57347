#pragma once

#include <string>
#include <vector>

#include "simulate/articulation/description.h"

namespace kiln {

/// Reads clean UTF-8, and opens no file. `file` names it in messages. With `repairs_inertia`, an
/// impossible inertia is left out, with a warning. Throws InputError.
RobotDescription read_urdf(const std::string& text, const std::string& file, bool repairs_inertia,
                           std::vector<std::string>& warnings);

}  // namespace kiln

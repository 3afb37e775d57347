#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "simulate/articulation/description.h"

namespace kiln {

inline constexpr std::size_t largest_urdf_bytes = std::size_t{8} << 20;

/// Reads clean UTF-8, and opens no file. `file` names it in messages. With `repairs_inertia`, an
/// impossible inertia is left out, with a warning. Throws InputError.
RobotDescription read_urdf(const std::string& text, const std::string& file, bool repairs_inertia,
                           std::vector<std::string>& warnings);

}  // namespace kiln

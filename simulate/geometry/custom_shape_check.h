// Tests that the functions of a plug-in's shape agree with each other, at seeded random places.
#pragma once

#include <string>
#include <vector>

#include "simulate/geometry/custom_shape.h"

namespace kiln {

/// One sentence for each function that disagrees, about the first place where it does.
std::vector<std::string> check_custom_shape(const CustomShape& shape);

}  // namespace kiln

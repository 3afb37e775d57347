#pragma once

#include <string>

#include "simulate/arrays.h"
#include "simulate/model.h"

namespace kiln {

/// Why an env stopped, in the user's terms.
std::string describe_fault(const Model& model, const Sizes& sizes, const Env& env);

}  // namespace kiln

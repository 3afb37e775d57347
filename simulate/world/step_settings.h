#pragma once

#include "simulate/arrays.h"
#include "simulate/model.h"

namespace kiln {

StepSettings step_settings(const Model& model);

}  // namespace kiln

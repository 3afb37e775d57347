#pragma once

#include <memory>

#include "simulate/engine/module.h"

namespace kiln {

/// Bodies, colliders and contacts. Its exchange is named "bodies", and holds ColumnStates.
std::unique_ptr<Module> make_engine_module(const Model& model);

}  // namespace kiln

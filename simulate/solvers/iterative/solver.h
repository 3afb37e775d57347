#pragma once

#include <memory>

#include "simulate/engine/module.h"

namespace kiln::iterative {

/// The part of `auto` that takes islands through the passes of `tgs`: see IslandMethod.
std::unique_ptr<Module> make_module(const Model& model);

}  // namespace kiln::iterative

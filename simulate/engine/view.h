#pragma once

#include "core/parts.h"
#include "simulate/engine/contacts.h"

namespace kiln {

/// The arrays that a folder's kernels may touch: the engine's up to `Engine`, and those of systems.
/// A kernel that needs fewer takes one of the base classes.
template <class Engine, class... Systems>
struct Join : Engine, Systems... {
  Join() = default;
  explicit Join(const Parts& arrays)
      : Engine(arrays.get<Contacts>()), Systems(arrays.get<Systems>())... {}
};

}  // namespace kiln

#pragma once

#include "simulate/engine/storage.h"

namespace kiln {

/// A hash of a world between two stages, which is the same on every backend. It leaves out arrays
/// whose order is left to chance, such as the solver's rows. The storage must be a zeroed one.
std::uint64_t hash_state(const Storage& storage);

}  // namespace kiln

#pragma once

#include <string>

#include "fracture/fracture.h"
#include "simulate/schema/entry.h"

namespace kiln {

/// An asset's `fracture:` keys, with the files that they name read from the scene's folder.
FractureOptions read_fracture_keys(const SampledEntry& entry, const std::string& folder);

}  // namespace kiln

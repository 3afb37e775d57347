// A fractured asset's chunks and bonds as text, one to a line. Metres, Z up.
#pragma once

#include <string>

#include "cook/asset.h"

namespace kiln {

/// Numbers read back exactly.
std::string encode_bonds_json(const Asset& asset);

/// For Graphviz: a node for each support chunk.
std::string encode_bonds_dot(const Asset& asset);

}  // namespace kiln

// What fracture refuses, and what it warns about.
#pragma once

#include <string>
#include <vector>

#include "fracture/fracture.h"

namespace kiln {

/// Throws InputError if the option of this name asks for too many cells.
void check_cell_total(double cells, std::string_view name);

/// Throws InputError unless the mesh is closed and has an inside.
void check_fracturable(const Mesh& mesh);

/// `bodies` counts the separate parts of the asset's mesh.
std::vector<std::string> fracture_warnings(const Asset& fractured, std::size_t bodies);

}  // namespace kiln

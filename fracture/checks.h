// What fracture refuses, and what it warns about.
#pragma once

#include <string>
#include <vector>

#include "fracture/fracture.h"

namespace kiln {

/// Throws InputError if a first level of `cells`, which the named option asks for, gives too many
/// once the deeper levels have cut them.
void check_cell_total(double cells, const FractureOptions& options, std::string_view name);

/// Throws InputError unless the mesh is closed and has an inside.
void check_fracturable(const Mesh& mesh);

/// `bodies` counts the separate parts of the asset's mesh.
std::vector<std::string> fracture_warnings(const Asset& fractured, std::size_t bodies);

}  // namespace kiln

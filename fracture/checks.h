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
void check_fracturable(const Mesh& mesh, FracturePattern pattern);

/// `bodies` counts the separate parts of the mesh.
void warn_of_mesh(const Mesh& mesh, std::size_t bodies, FracturePattern pattern,
                  std::vector<std::string>& warnings);

/// `is_listed` says that the user gave the bonds.
void warn_of_loose_groups(const Asset& asset, bool is_listed, std::vector<std::string>& warnings);

}  // namespace kiln

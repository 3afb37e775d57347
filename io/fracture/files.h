// The files that steer a fracture. Each reader throws InputError, naming the line at fault.
#pragma once

#include <string>
#include <vector>

#include "fracture/fracture.h"

namespace kiln {

/// A point a line, as plain text or CSV.
std::vector<Vec3d> read_sites(const std::string& path);

/// SVG, or a point a line with blank lines between strokes.
Drawing read_drawing(const std::string& path);

/// The JSON that encode_bonds_json() writes.
BondList read_bonds(const std::string& path);

}  // namespace kiln

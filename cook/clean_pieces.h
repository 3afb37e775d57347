#pragma once

#include "cook/clean.h"

namespace kiln {

/// Like clean_mesh(), but for each closed piece alone, so that pieces which touch stay apart.
/// It relies on their order: files list one piece's triangles before those of the next.
Cleaning clean_pieces(Mesh& mesh, Surface& surface, double weld_distance);

}  // namespace kiln

#pragma once

#include "cook/mesh.h"

namespace kiln {

struct Remeshed {
  Mesh mesh;
  double cell_size = 0;        ///< Finer detail is lost.
  double sheet_thickness = 0;  ///< Given to the parts that enclose nothing; 0 if there are none.
};

/// The closed surface around all that the triangles wind around, sampled on a lattice.
/// Jacobson et al. 2013, "Robust Inside-Outside Segmentation using Generalized Winding Numbers".
Remeshed remesh_by_winding(const Mesh& mesh);

}  // namespace kiln

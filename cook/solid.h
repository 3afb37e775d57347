// Closed triangle meshes that remember which face each triangle is part of.
#pragma once

#include <cstdint>
#include <vector>

#include "cook/mass.h"
#include "cook/polyhedron.h"

namespace kiln {

struct Solid {
  Meshd mesh;
  std::vector<std::int32_t> faces;  ///< The label of each triangle.
};

/// Each triangle is a face, labelled with its index.
Solid solid_of(const Mesh& mesh);

/// Triangulates a closed polyhedron, and collapses the edges no longer than `tolerance`.
/// The result is closed: each edge has exactly two triangles.
Solid solid_of(const Polyhedron& polyhedron, double tolerance);

/// How near a plane a vertex of this solid is on it: about float32's rounding, and less for a solid
/// so thin that this would show in its volume.
double cut_tolerance(const Boundsd& box, const MassProperties& mass);

/// Adds the vertices and triangles of `other`, without joining any.
void append(Solid& solid, const Solid& other);

}  // namespace kiln

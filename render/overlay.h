// How hulls, bonds and contacts are marked over a picture.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "io/playback/render_scene.h"

namespace kiln {

struct Overlays {
  bool contacts = false;
  bool hulls = false;
  bool bonds = false;
  bool stress = false;
};

using HullEdges = std::vector<std::array<Vec3d, 2>>;

/// The edges between a collider's faces, in the frame that it is placed in.
HullEdges hull_edges(const RenderInstance& collider);
void add_hull_strokes(const HullEdges& edges, const Posed& pose,
                      std::vector<OverlayStroke>& strokes);

/// One half of a bond, from a chunk's centroid to the shared face's. With no `color` it is
/// dark.
void add_bond_strokes(const Vec3d& chunk, const Vec3d& face, const std::optional<Color>& color,
                      std::vector<OverlayStroke>& strokes);

void add_contact_strokes(const Vec3d& position, const Vec3d& tip,
                         std::vector<OverlayStroke>& strokes);

}  // namespace kiln

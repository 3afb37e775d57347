#pragma once

#include "simulate/engine/deformable_scene.h"
#include "simulate/geometry/convex_core.h"

namespace kiln {

/// A piece of a deformable as a convex core, along the world's axes and about its first corner.
struct PieceCore {
  explicit PieceCore(const DeformablePiece& piece)
      : corners{{},
                to_float(piece.corners[1] - piece.corners[0]),
                to_float(piece.corners[2] - piece.corners[0])},
        core(collide::triangle_core(corners)) {
    core.margin = piece.radius;
    core.outer_radius += piece.radius;
  }
  PieceCore(const PieceCore&) = delete;
  PieceCore& operator=(const PieceCore&) = delete;
  ~PieceCore() = default;

  Vec3f corners[3];
  collide::ConvexCore core;  ///< It points into `corners`.
};

}  // namespace kiln

#pragma once

#include "cook/asset.h"
#include "io/render/figure.h"

namespace kiln {

enum class AssetPart { mesh, hulls, chunks, tets };

struct PictureOptions {
  int width = 960;
  int height = 720;
  Vec3d view{0.55, -1, 0.55};  ///< From the subject towards the camera.
};

/// Chunks and hulls move away from the middle by `explode` times their distance from it.
/// Throws InputError, with no location, if the asset lacks the part.
Image draw_asset(const Asset& asset, AssetPart part, double explode, const PictureOptions& options);

/// The solid that a hull's vertices span, with a line between its faces.
Figure hull_figure(const Hull& hull);

}  // namespace kiln

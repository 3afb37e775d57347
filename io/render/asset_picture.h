#pragma once

#include "cook/asset.h"
#include "io/render/camera.h"
#include "io/render/image.h"

namespace kiln {

enum class AssetPart { mesh, hulls, chunks, tets };

/// Chunks and hulls move away from the middle by `explode` times their distance from it.
/// Throws InputError, with no location, if the asset lacks the part.
Image draw_asset(const Asset& asset, AssetPart part, double explode, const PictureOptions& options);

}  // namespace kiln

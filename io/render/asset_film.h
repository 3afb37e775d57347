#pragma once

#include <optional>

#include "cook/asset.h"
#include "io/render/film.h"
#include "io/render/overlay.h"

namespace kiln {

enum class AssetPart { mesh, hulls, chunks, tets };

struct AssetFilmOptions {
  std::optional<AssetPart> part;
  /// Chunks and hulls move away from the middle by this many times their distance from it.
  std::optional<double> explode;
  Overlays overlays;  ///< An asset has hulls and bonds.
};

/// One shot. Throws InputError, with no location, if the asset lacks what is to be drawn.
Film asset_film(const Asset& asset, const AssetFilmOptions& options, const PictureOptions& picture);

}  // namespace kiln

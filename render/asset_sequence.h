#pragma once

#include <optional>

#include "cook/asset.h"
#include "render/overlay.h"
#include "render/sequence.h"

namespace kiln {

enum class AssetPart { mesh, hulls, chunks, tets };

struct AssetSequenceOptions {
  std::optional<AssetPart> part;
  /// Chunks and hulls move away from the middle by this many times their distance from it.
  std::optional<double> explode;
  Overlays overlays;  ///< An asset has hulls and bonds.
};

/// One frame. Throws InputError, with no location, if the asset lacks what is to be drawn.
Sequence asset_sequence(const Asset& asset, const AssetSequenceOptions& options,
                        const PictureOptions& picture);

}  // namespace kiln

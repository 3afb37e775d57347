// How cooking into a folder knows that an asset is up to date.
//
// A stamp is a text file in the folder .kiln-cook beside the asset. Its lines are a fingerprint, a
// hash of the asset, the path of the mesh from the asset's folder, and the paths of the materials,
// textures and buffers that the mesh named. The fingerprint covers the program's version, the
// options, the mesh and those files. It is kept out of the asset, whose bytes depend only on what
// was cooked.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/cook_job.h"

namespace kiln {

struct CookedState {
  /// The stamp is of this mesh and these options.
  bool is_current = false;
  /// The asset is the one that was stamped.
  bool is_as_cooked = false;
  /// The asset differs from its stamp, is sound, and has work in it that cooking would undo, such
  /// as a fracture.
  bool is_edited = false;
};

CookedState cooked_state(const Input& mesh, const std::string& asset_path,
                         const CookSettings& settings);

void write_cook_stamp(const Input& mesh, const std::string& asset_path,
                      const CookSettings& settings, const std::vector<std::string>& side_files);

struct StampedAsset {
  std::filesystem::path asset;
  std::filesystem::path mesh;  ///< Canonical.
};

/// The assets that were cooked into `folder` itself, sorted by name.
std::vector<StampedAsset> stamped_assets(const std::filesystem::path& folder);

/// Removes an asset and its stamp, unless the asset was changed after cooking. Returns whether it
/// did.
bool remove_stamped_asset(const std::filesystem::path& asset);

/// Whether `path` is a sound asset that is more than a cooked mesh. `is_stamped` says that it has a
/// stamp, from which it differs; without one, only chunks show this.
bool is_edited_asset(const std::string& path, bool is_stamped);

}  // namespace kiln

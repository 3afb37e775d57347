// How cooking into a folder knows that an asset is up to date.
//
// A stamp is a text file in the folder .kiln-cook beside the asset: a hash, then the paths of the
// materials, textures and buffers that the mesh named. The hash covers the program's version, the
// options, the mesh, those files and the asset. It is kept out of the asset, whose bytes depend
// only on what was cooked.
#pragma once

#include <string>
#include <vector>

#include "cli/cook_job.h"

namespace kiln {

bool is_cooked_already(const Input& mesh, const std::string& asset_path,
                       const CookSettings& settings);

void write_cook_stamp(const Input& mesh, const std::string& asset_path,
                      const CookSettings& settings, const std::vector<std::string>& side_files);

}  // namespace kiln

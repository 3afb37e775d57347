// From the name of a collision mesh to its file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/robot/urdf_warnings.h"
#include "simulate/scene/robot_description.h"

namespace kiln {

/// `folder` holds the URDF. A package is looked for in `packages`, and in each folder above the
/// URDF. People also rename a package, or keep only its inner part, so failing that, leading
/// folders of the path are dropped, with a warning. Throws InputError if there is no such file.
std::string find_robot_mesh(const DescribedShape& part, const std::filesystem::path& folder,
                            const std::vector<std::filesystem::path>& packages,
                            UrdfWarnings& warnings);

}  // namespace kiln

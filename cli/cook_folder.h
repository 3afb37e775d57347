#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/cook_job.h"

namespace kiln {

/// Whether the arguments ask for a folder of assets and not for one.
bool cooks_into_folder(const std::vector<std::string>& inputs, const std::string& output);

/// Cooks files, and the meshes under folders, side by side. A file that fails does not stop the
/// others; the exit code is that of the gravest failure.
ExitCode cook_into_folder(const std::vector<std::string>& inputs, const std::string& folder,
                          const CookSettings& settings, bool force, Report& report);

}  // namespace kiln

#pragma once

#include <string>

namespace kiln {

/// What to do about a path that leads nowhere. It names the cause if the path is from Windows.
std::string missing_path_remedy(const std::string& path);

}  // namespace kiln

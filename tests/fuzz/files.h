#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln {

std::string project_path(const std::string& name);
std::string file_bytes(const std::string& path);

/// The contents of the small files in one of the project's folders whose names end so.
std::vector<std::string> project_files(const std::string& folder, std::string_view ending = "");

/// In a folder that goes when the program ends.
std::string scratch_path(const std::string& name);
std::string write_scratch(const std::string& name, std::string_view bytes);

}  // namespace kiln

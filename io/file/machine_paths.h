// Takes the folders of the user's machine out of what a recording stores.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace kiln {

/// Windows paths, file: URLs and any SCHEME:/// count too.
bool is_absolute_path(std::string_view path);

/// What follows the last slash or backslash.
std::string file_name_of(std::string_view path);

/// An absolute path becomes its file name. A relative one stays.
std::string without_machine_folder(std::string_view path);

/// Each of `paths` in a text, and any other absolute path, becomes its file name.
std::string with_file_names_only(std::string_view text, const std::set<std::string>& paths = {});

/// The same robot, with no absolute path in any attribute, text or comment. Links and joints keep
/// their names, meshes that were distinct stay so, and every line keeps its number.
std::string urdf_without_machine_folders(std::string_view xml);

}  // namespace kiln

#include "io/robot/mesh_finder.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <algorithm>

namespace kiln {
namespace {

namespace fs = std::filesystem;

bool is_mesh_there(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

fs::path absolute_folder(const fs::path& folder) {
  std::error_code ignored;
  return fs::absolute(folder / ".", ignored).lexically_normal().parent_path();
}

/// Whether the folder is that package, by its package.xml or else by its name. An archive unpacks
/// as NAME-BRANCH.
bool is_package_folder(const fs::path& folder, const std::string& package) {
  const fs::path file = folder / "package.xml";
  tinyxml2::XMLDocument manifest;
  if (is_mesh_there(file) && manifest.LoadFile(file.c_str()) == tinyxml2::XML_SUCCESS) {
    const tinyxml2::XMLElement* name = tinyxml2::XMLHandle(manifest)
                                           .FirstChildElement("package")
                                           .FirstChildElement("name")
                                           .ToElement();
    if (name != nullptr && name->GetText() != nullptr) return name->GetText() == package;
  }
  const std::string own = folder.filename().string();
  return own == package || own.starts_with(package + "-");
}

/// `path` is PACKAGE/PATH. Returns an empty text if the mesh is nowhere.
std::string find_package_mesh(const std::string& path, const Location& where,
                              const fs::path& folder, const std::vector<fs::path>& packages,
                              UrdfWarnings& warnings) {
  std::vector<fs::path> roots = packages;
  for (fs::path above = absolute_folder(folder);; above = above.parent_path()) {
    roots.push_back(above);
    if (!above.has_relative_path()) break;
  }
  for (const fs::path& root : roots) {
    if (is_mesh_there(root / path)) return (root / path).string();
  }
  const std::string package = path.substr(0, path.find('/'));
  std::string rest = path.substr(path.find('/') + 1);
  for (const fs::path& root : roots) {
    if (is_mesh_there(root / rest) && is_package_folder(absolute_folder(root), package)) {
      return (root / rest).string();
    }
  }
  roots.resize(std::min(roots.size(), packages.size() + 3));
  for (;; rest.erase(0, rest.find('/') + 1)) {
    for (const fs::path& root : roots) {
      if (!is_mesh_there(root / rest)) continue;
      // A recording keeps the warning, so it names nothing that depends on where the files lie.
      warnings.add(where, "package", package,
                   fmt::format("not found, so meshes of the same name are taken from {}; if they "
                               "are another package's, add the right one's folder to 'packages:'",
                               std::ranges::count(packages, root) > 0 ? "a folder in 'packages:'"
                                                                      : "near the URDF"));
      return (root / rest).string();
    }
    if (rest.find('/') == std::string::npos) return {};
  }
}

}  // namespace

std::string find_robot_mesh(const DescribedShape& part, const fs::path& folder,
                            const std::vector<fs::path>& packages, UrdfWarnings& warnings) {
  std::string name = part.mesh;
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with("file://")) name.erase(0, std::string_view("file://").size());
  const std::string cause = fmt::format("the collision mesh {} is not there", part.mesh);
  if (const std::size_t scheme = name.find("://"); scheme != std::string::npos) {
    const std::string path = fs::path(name.substr(scheme + 3)).relative_path().string();
    std::string found = find_package_mesh(path, part.where, folder, packages, warnings);
    if (!found.empty()) return found;
    throw InputError(part.where, cause,
                     "add 'packages: [FOLDER]' to the robot, with the folder of the package");
  }
  for (const fs::path& path : {folder / name, folder / ".." / name}) {
    if (is_mesh_there(path)) return path.string();
  }
  throw InputError(part.where, cause, "give its path from the URDF's folder");
}

}  // namespace kiln

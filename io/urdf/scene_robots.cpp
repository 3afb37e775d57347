// Loads an entry of `robots:`: from its files, or from what a recording stored.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>

#include "cook/cook.h"
#include "io/mesh_file.h"
#include "io/scene_assets.h"
#include "io/unicode.h"
#include "io/urdf/urdf_reader.h"
#include "simulate/articulation/keys.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

/// Where a mesh may lie, likeliest first.
///
/// A package is looked for in the given folders, and in each folder above the URDF. People also
/// rename it, or keep only its inner part, so then leading folders of the path are dropped.
std::vector<fs::path> mesh_candidates(std::string name, const fs::path& folder,
                                      std::vector<fs::path> roots) {
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with("file://")) name.erase(0, std::string_view("file://").size());
  const std::size_t scheme = name.find("://");
  const fs::path path = scheme == std::string::npos ? name : name.substr(scheme + 3);
  if (scheme == std::string::npos) return {folder / path, folder / ".." / path};

  const std::size_t near = roots.size() + 3;
  std::error_code ignored;
  for (fs::path above = fs::absolute(folder / ".", ignored).lexically_normal().parent_path();;
       above = above.parent_path()) {
    roots.push_back(above);
    if (!above.has_relative_path()) break;
  }
  std::vector<fs::path> candidates;
  for (std::string rest = path.relative_path().string();; rest.erase(0, rest.find('/') + 1)) {
    for (const fs::path& root : roots) candidates.push_back(root / rest);
    roots.resize(std::min(roots.size(), near));
    if (rest.find('/') == std::string::npos) return candidates;
  }
}

std::string find_robot_mesh(const DescribedShape& part, const fs::path& folder,
                            const std::vector<fs::path>& packages) {
  const std::vector<fs::path> candidates = mesh_candidates(part.mesh, folder, packages);
  std::error_code ignored;
  for (const fs::path& path : candidates) {
    if (fs::is_regular_file(path, ignored)) return path.string();
  }
  throw InputError(part.where, fmt::format("the collision mesh {} is not there", part.mesh),
                   part.mesh.find("://") != std::string::npos && !part.mesh.starts_with("file:")
                       ? "add 'packages: [FOLDER]' to the robot, with the folder of the package"
                       : fmt::format("it was looked for at {}", candidates.front().string()));
}

std::shared_ptr<const Asset> cook_robot_mesh(const std::string& path, const DescribedShape& part,
                                             int hulls) {
  try {
    // The weld is in metres once the URDF's scale applies, and the mesh keeps its axes.
    const CookOptions options{.up = UpAxis::z,
                              .weld = CookOptions().weld / max_component(abs(part.shape.size)),
                              .hulls = hulls};
    return std::make_shared<const Asset>(cook(read_mesh(open_mesh_file(path)), options).asset);
  } catch (const InputError& error) {
    if (error.where.line > 0) throw;
    throw InputError(part.where, fmt::format("{}: {}", path, error.cause), error.remedy);
  }
}

using MeshLoader =
    std::function<std::shared_ptr<const Asset>(const DescribedShape&, const std::string& name)>;

/// Each mesh becomes one asset of the scene, named "ROBOT:FILENAME".
RobotDescription describe_robot(const Drawn& robot, const std::string& file, Scene& scene,
                                const MeshLoader& load) {
  const auto& keys = keys_of<RobotKeys>();
  if (!robot.has(keys.xml)) {
    throw InputError(robot.where(), fmt::format("robot '{}' has no URDF", robot.entry().name),
                     "add 'urdf: FILE'");
  }
  RobotDescription description =
      read_urdf(robot[keys.xml], file, robot[keys.repair_inertia], scene.warnings);
  std::map<std::string, std::int32_t> assets;
  for (DescribedLink& link : description.links) {
    for (DescribedShape& part : link.shapes) {
      if (part.mesh.empty()) continue;
      const auto [found, is_new] = assets.try_emplace(part.mesh, scene.assets.size());
      part.asset = found->second;
      const std::string name = fmt::format("{}:{}", robot.entry().name, part.mesh);
      if (is_new) scene.assets.push_back({name, load(part, name)});
    }
  }
  return description;
}

std::string inline_urdf_name(const Entry& entry) {
  return fmt::format("robots.{}.xml", entry.name);
}

void keep_urdf_text(Entry& entry, const std::string& path) {
  const auto& keys = keys_of<RobotKeys>();
  const Mark mark = entry.find(keys.urdf)->mark;
  std::string text;
  try {
    const Input input(path, largest_urdf_bytes);
    text = to_clean_text(input.bytes(), input.name());
  } catch (const InputError& error) {
    if (error.where.line > 0) throw;
    throw InputError(mark.location(), fmt::format("{}: {}", path, error.cause), error.remedy);
  }
  std::erase_if(entry.settings, [&](const Setting& given) { return given.key == keys.xml.key; });
  entry.settings.push_back({.key = keys.xml.key, .mark = mark, .words = {std::move(text)}});
}

}  // namespace

RobotDescription FileAssets::load_robot(Entry& entry, Scene& scene) {
  const auto& keys = keys_of<RobotKeys>();
  const Drawn robot(entry);
  const std::string file = robot.has(keys.urdf) ? in_folder(folder_, robot[keys.urdf]) : "";
  if (!file.empty()) keep_urdf_text(entry, file);
  const fs::path folder = fs::path(file.empty() ? folder_ : file).parent_path();
  std::vector<fs::path> packages;
  for (const std::string& package : robot[keys.packages]) {
    packages.emplace_back(in_folder(folder_, package));
  }
  return describe_robot(robot, file.empty() ? inline_urdf_name(entry) : file, scene,
                        [&](const DescribedShape& part, const std::string& /*name*/) {
                          return cook_robot_mesh(find_robot_mesh(part, folder, packages), part,
                                                 static_cast<int>(robot[keys.hulls]));
                        });
}

RobotDescription StoredAssets::load_robot(Entry& entry, Scene& scene) {
  return describe_robot(Drawn(entry), inline_urdf_name(entry), scene,
                        [&](const DescribedShape& /*part*/, const std::string& name) {
                          const auto found = std::ranges::find(assets_, name, &SceneAsset::name);
                          return found == assets_.end() ? nullptr : found->asset;
                        });
}

}  // namespace kiln

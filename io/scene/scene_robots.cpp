// Loads an entry of `robots:`: from its files, or from what a recording stored.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "cook/cook.h"
#include "cook/ready_hulls.h"
#include "io/mesh/mesh_file.h"
#include "io/robot/mesh_finder.h"
#include "io/robot/urdf_reader.h"
#include "io/scene/scene_assets.h"
#include "io/text/xml_document.h"
#include "simulate/scene/wildcard.h"
#include "simulate/systems/articulation/keys.h"

namespace kiln {
namespace {

/// `hulls` is the most that the scene allows, if it says.
Asset cook_collision_mesh(Soup soup, double weld, std::optional<int> hulls) {
  const int most_hulls =
      static_cast<int>(keys_of<articulation::RobotKeys>().hulls.key->limits.high);
  CookOptions options{.up = UpAxis::z, .weld = weld, .pieces = true, .hulls = 0};
  Asset split = cook(soup, options).asset;
  split.hulls =
      hulls_of_convex_parts(split.mesh, hulls.value_or(most_hulls), options.hull_vertices);
  if (!split.hulls.empty()) return split;
  options.pieces = false;
  options.hulls = hulls.value_or(1);
  return cook(std::move(soup), options).asset;
}

std::shared_ptr<const Asset> cook_robot_mesh(const std::string& path, const DescribedShape& part,
                                             std::optional<int> hulls, UrdfWarnings& warnings) {
  try {
    // The weld is in metres once the URDF's scale applies, and the mesh keeps its axes.
    const double weld = CookOptions().weld / max_component(abs(part.shape.size));
    Soup soup = read_mesh(open_mesh_file(path));
    // A recording holds the mesh with its textures. Its other faults do not matter to a hull.
    for (const std::string& warning : soup.warnings) {
      if (warning.find("is embedded") == std::string::npos) continue;
      warnings.add(part.where, "file", std::filesystem::path(path).filename().string(), warning);
    }
    return std::make_shared<const Asset>(cook_collision_mesh(std::move(soup), weld, hulls));
  } catch (const InputError& error) {
    if (error.where.line > 0) throw;
    throw InputError(part.where, fmt::format("{}: {}", path, error.cause), error.remedy);
  }
}

bool scene_gives_limits(const SampledEntry& robot, const std::string& joint) {
  return std::ranges::any_of(
      robot[keys_of<articulation::RobotKeys>().joints], [&](const Entry& entry) {
        return matches_wildcard(entry.name, joint) &&
               entry.find(keys_of<articulation::RobotJointKeys>().limits) != nullptr;
      });
}

using MeshLoader = std::function<std::shared_ptr<const Asset>(
    const DescribedShape&, const std::string& name, UrdfWarnings&)>;

/// Each mesh becomes one asset of the scene, named "ROBOT:FILENAME".
RobotDescription describe_robot(const SampledEntry& robot, const std::string& file, Scene& scene,
                                const MeshLoader& load) {
  const auto& keys = keys_of<articulation::RobotKeys>();
  if (!robot.has(keys.xml)) {
    throw InputError(robot.where(), fmt::format("robot '{}' has no URDF", robot.entry().name),
                     "add 'urdf: FILE'");
  }
  const UrdfOptions options{.repairs_from_shapes = robot[keys.repair_inertia],
                            .mimics = robot[keys.mimic],
                            .is_stored = scene.is_stored,
                            .has_scene_limits = std::bind_front(scene_gives_limits, robot)};
  UrdfWarnings warnings;
  RobotDescription description = read_urdf(robot[keys.xml], file, options, warnings);
  std::map<std::string, std::int32_t> assets;
  for (DescribedLink& link : description.links) {
    for (DescribedShape& part : link.shapes) {
      if (part.mesh.empty()) continue;
      const auto [found, is_new] = assets.try_emplace(part.mesh, scene.assets.size());
      part.asset = found->second;
      const std::string name = fmt::format("{}:{}", robot.entry().name, part.mesh);
      if (is_new) scene.assets.push_back({name, load(part, name, warnings)});
    }
  }
  warnings.append_to(scene.warnings);
  return description;
}

std::string inline_urdf_name(const Entry& entry) {
  return fmt::format("robots.{}.xml", entry.name);
}

void keep_urdf_text(Entry& entry, const std::string& path) {
  const auto& keys = keys_of<articulation::RobotKeys>();
  const Mark mark = entry.find(keys.urdf)->mark;
  std::string text;
  try {
    const Input input(path, largest_urdf_bytes);
    text = clean_xml_text(input.bytes(), input.name());
  } catch (const InputError& error) {
    if (error.where.line > 0) throw;
    throw InputError(mark.location(), fmt::format("{}: {}", path, error.cause), error.remedy);
  }
  std::erase_if(entry.settings, [&](const Setting& given) { return given.key == keys.xml.key; });
  entry.settings.push_back({.key = keys.xml.key, .mark = mark, .words = {std::move(text)}});
}

}  // namespace

RobotDescription FileAssets::load_robot(Entry& entry, Scene& scene) {
  const auto& keys = keys_of<articulation::RobotKeys>();
  const SampledEntry robot(entry);
  const std::string file = robot.has(keys.urdf) ? in_folder(folder_, robot[keys.urdf]) : "";
  if (!file.empty()) keep_urdf_text(entry, file);
  const auto folder = std::filesystem::path(file.empty() ? folder_ : file).parent_path();
  std::vector<std::filesystem::path> packages;
  for (const std::string& package : robot[keys.packages]) {
    packages.emplace_back(in_folder(folder_, package));
  }
  std::optional<int> hulls;
  if (robot.has(keys.hulls)) hulls = static_cast<int>(robot[keys.hulls]);
  return describe_robot(
      robot, file.empty() ? inline_urdf_name(entry) : file, scene,
      [&](const DescribedShape& part, const std::string& /*name*/, UrdfWarnings& warnings) {
        return cook_robot_mesh(find_robot_mesh(part, folder, packages, warnings), part, hulls,
                               warnings);
      });
}

RobotDescription StoredAssets::load_robot(Entry& entry, Scene& scene) {
  return describe_robot(
      SampledEntry(entry), inline_urdf_name(entry), scene,
      [&](const DescribedShape& /*part*/, const std::string& name, UrdfWarnings& /*warnings*/) {
        const auto found = std::ranges::find(assets_, name, &SceneAsset::name);
        return found == assets_.end() ? nullptr : found->asset;
      });
}

}  // namespace kiln

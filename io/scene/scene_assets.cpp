#include "io/scene/scene_assets.h"

#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "cook/cook.h"
#include "fracture/fracture.h"
#include "io/asset/asset_file.h"
#include "io/file/machine_paths.h"
#include "io/mesh/mesh_file.h"
#include "io/scene/fracture_keys.h"
#include "simulate/geometry/shape_mesh.h"
#include "simulate/scene/asset_keys.h"
#include "simulate/scene/build_shape.h"

namespace kiln {
namespace {

CookOptions read_cook_keys(const SampledEntry& entry) {
  const auto& keys = keys_of<AssetKeys>();
  const auto pattern =
      entry[keys.fracture].option<FracturePattern>(keys_of<FractureKeys>().pattern);
  CookOptions options{.scale = entry[keys.scale],
                      .center = entry[keys.center],
                      .translate = entry[keys.translate],
                      .weld = entry[keys.weld],
                      .pieces = entry[keys.pieces] || pattern == FracturePattern::pieces,
                      .solidify = entry[keys.solidify],
                      .simplify = static_cast<int>(entry[keys.simplify]),
                      .hulls = static_cast<int>(entry[keys.hulls]),
                      .hull_vertices = static_cast<int>(entry[keys.hull_vertices])};
  if (entry.has(keys.unit)) options.unit = parse_unit(entry[keys.unit]);
  if (entry.has(keys.up)) options.up = entry.option<UpAxis>(keys.up);
  if (entry.has(keys.fit)) options.fit = entry[keys.fit];
  if (entry.has(keys.tets)) options.tets = entry[keys.tets];
  return options;
}

/// A default that is spelt out, as in a recording's scene, asks for nothing.
void refuse_cook_keys(const SampledEntry& entry, const std::string& file) {
  const auto& keys = keys_of<AssetKeys>();
  for (const Setting& setting : entry.entry().settings) {
    const Key& key = *setting.key;
    if (&key == keys.file.key || &key == keys.files.key || key.section != nullptr) continue;
    if (key.default_setting && std::ranges::equal(setting.numbers, key.default_setting->numbers, {},
                                                  &Quantity::constant, &Quantity::constant)) {
      continue;
    }
    throw InputError(setting.mark.location(),
                     fmt::format("'{}' is for meshes, and {} is already cooked", key.name, file),
                     "give that option to 'kiln cook', or use the body's 'scale'");
  }
}

Soup tessellate_shape(const SampledEntry& shape) {
  const auto type = shape.option<ShapeWord>(keys_of<ShapeKeys>().type);
  if (type == ShapeWord::plane || type == ShapeWord::compound) {
    throw InputError(shape.where(), "an asset cannot be made of a plane or a compound",
                     "give the body that shape directly");
  }
  GeometryStore store;
  const std::int32_t geometry = store_shape_geometry(shape.entry(), store);
  const Mesh mesh = shape_mesh(store.view(), read_shape(shape, geometry));
  Soup soup;
  soup.mesh.triangles = mesh.triangles;
  for (const Vec3f& vertex : mesh.vertices) soup.mesh.vertices.push_back(to_double(vertex));
  return soup;
}

struct PreparedAsset {
  Asset asset;
  std::vector<std::string> warnings;
};

PreparedAsset cook_entry(Soup soup, const SampledEntry& entry) {
  Cooked cooked = cook(std::move(soup), read_cook_keys(entry));
  return {std::move(cooked.asset), std::move(cooked.report.warnings)};
}

PreparedAsset read_entry_file(const std::string& path, const SampledEntry& entry) {
  const Input input = open_mesh_file(path);
  if (file_kind(input) == FileKind::other) {
    return cook_entry(read_mesh_bytes(input.bytes(), input.name()), entry);
  }
  PreparedAsset read{read_asset(input)};
  refuse_cook_keys(entry, input.name());
  return read;
}

void fracture_entry(PreparedAsset& prepared, const SampledEntry& entry, const std::string& folder) {
  const SectionKey key = keys_of<AssetKeys>().fracture;
  if (!entry.has(key)) return;
  FractureResult result =
      fracture(std::move(prepared.asset), read_fracture_keys(entry[key], folder));
  // Fracture takes apart the shells that meet at edges, and has its own word for those that cross.
  std::erase_if(prepared.warnings, [](const std::string& warning) {
    return warning.find("non-manifold edge") != std::string::npos ||
           warning.starts_with("closed shells intersect");
  });
  prepared.asset = std::move(result.asset);
  prepared.warnings.insert(prepared.warnings.end(), result.warnings.begin(), result.warnings.end());
}

/// An empty path stands for the entry's shape.
std::shared_ptr<const Asset> prepare_asset(const std::string& path, const SampledEntry& entry,
                                           const std::string& folder,
                                           std::vector<std::string>& warnings) {
  const std::string label = fmt::format("asset '{}'", entry.entry().name);
  try {
    PreparedAsset prepared =
        path.empty() ? cook_entry(tessellate_shape(entry[keys_of<AssetKeys>().shape]), entry)
                     : read_entry_file(path, entry);
    fracture_entry(prepared, entry, folder);
    for (const std::string& warning : prepared.warnings) {
      warnings.push_back(fmt::format("{}: {}", path.empty() ? label : path, warning));
    }
    return std::make_shared<const Asset>(std::move(prepared.asset));
  } catch (const InputError& error) {
    if (error.where.line > 0) throw;
    const std::string& file = error.where.file.empty() ? path : error.where.file;
    throw InputError(entry.where(),
                     fmt::format("{}: {}{}{}", label, file, file.empty() ? "" : ": ", error.cause),
                     error.remedy);
  }
}

std::string glob_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// Sorted by bytes, so that the order does not depend on the locale.
std::vector<std::string> matching_files(const std::string& folder, const SampledEntry& entry) {
  const TextKey key = keys_of<AssetKeys>().files;
  const std::string pattern = in_folder(glob_escaped(folder), entry[key]);
  glob_t found{};
  glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (paths.empty()) {
    throw InputError(entry.where(key), fmt::format("no file matches {}", pattern),
                     "paths in a scene are relative to the scene file");
  }
  std::ranges::sort(paths);
  return paths;
}

/// Folders that a wildcard chose stay, since in "*/model.obj" they are what tells files apart.
std::string source_of_match(const std::string& pattern, const std::string& path) {
  const std::size_t wildcard = std::min(pattern.find_first_of("*?["), pattern.size());
  std::size_t start = path.rfind('/');
  for (auto folders = std::ranges::count(pattern.substr(wildcard), '/');
       folders > 0 && start != std::string::npos && start > 0; --folders) {
    start = path.rfind('/', start - 1);
  }
  return path.substr(start + 1);
}

}  // namespace

std::string in_folder(const std::string& folder, std::string path) {
  if (path == "-") return path;
  const auto joined = [&] { return path.starts_with('/') ? path : folder + path; };
  if (access(joined().c_str(), F_OK) != 0) std::ranges::replace(path, '\\', '/');  // From Windows.
  return joined();
}

FileAssets::FileAssets(const std::string& scene_file, const std::vector<SceneAsset>& cooked)
    : folder_(scene_file.substr(0, scene_file.rfind('/') + 1)), cooked_(cooked) {}

std::vector<std::shared_ptr<const Asset>> FileAssets::load(const SampledEntry& entry,
                                                           std::vector<std::string>& warnings) {
  const auto& keys = keys_of<AssetKeys>();
  sources_.try_emplace(entry.entry().name);
  const auto given = std::ranges::find(cooked_, entry.entry().name, &SceneAsset::name);
  if (given != cooked_.end()) return {given->asset};
  if (entry.has(keys.shape)) return {prepare_asset("", entry, folder_, warnings)};
  const TextKey key = entry.has(keys.files) ? keys.files : keys.file;
  if (!entry.has(key)) {
    throw InputError(
        entry.where(), fmt::format("asset '{}' has no source", entry.entry().name),
        fmt::format("add 'file', 'files' or 'shape', or pass --asset {}=FILE", entry.entry().name));
  }
  const std::string folder = entry.where(key).file.starts_with(asset_option) ? "" : folder_;
  if (entry.has(keys.file)) {
    sources_[entry.entry().name] = entry[key] == "-" ? "" : file_name_of(entry[key]);
    return {prepare_asset(in_folder(folder, entry[key]), entry, folder_, warnings)};
  }

  std::vector<std::shared_ptr<const Asset>> assets;
  for (const std::string& path : matching_files(folder, entry)) {
    sources_[scene_asset_name(entry.entry(), assets.size())] = source_of_match(entry[key], path);
    assets.push_back(prepare_asset(path, entry, folder_, warnings));
  }
  return assets;
}

void FileAssets::name_sources(Scene& scene) const {
  for (SceneAsset& asset : scene.assets) {
    // A robot's mesh is named "ROBOT:FILENAME".
    const std::size_t colon = asset.name.find(':');
    if (const auto found = sources_.find(asset.name); found != sources_.end()) {
      asset.source = found->second;
    } else if (colon != std::string::npos) {
      asset.source = file_name_of(asset.name.substr(colon + 1));
    }
  }
}

std::vector<std::shared_ptr<const Asset>> StoredAssets::load(
    const SampledEntry& entry, std::vector<std::string>& /*warnings*/) {
  const auto& keys = keys_of<AssetKeys>();
  const IntegerKey files = keys_of<LoadedAssetKeys>().files;
  const std::int64_t count = entry.has(keys.loaded) ? entry[keys.loaded][files] : 0;
  listed_ += count;
  if (count == 0 || (count > 1 && !entry.has(keys.files)) ||
      !files.key->limits.admit(static_cast<double>(listed_))) {
    throw InputError(entry.where(),
                     fmt::format("asset '{}' is not as it was recorded", entry.entry().name),
                     "a recording's assets cannot be changed; run the scene file instead");
  }
  std::map<std::string_view, std::shared_ptr<const Asset>> by_name;
  for (const SceneAsset& stored : assets_) by_name[stored.name] = stored.asset;
  std::vector<std::shared_ptr<const Asset>> assets(count);
  for (std::size_t i = 0; i < assets.size(); ++i) {
    const auto found = by_name.find(scene_asset_name(entry.entry(), i));
    if (found != by_name.end()) assets[i] = found->second;
  }
  return assets;
}

}  // namespace kiln

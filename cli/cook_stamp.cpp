#include "cli/cook_stamp.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "cli/outputs.h"
#include "core/hash.h"
#include "core/version.h"
#include "io/asset/asset_file.h"

namespace kiln {
namespace {

std::filesystem::path cook_stamp_path(const std::filesystem::path& asset) {
  return asset.parent_path() / ".kiln-cook" / asset.stem().concat(".stamp");
}

/// The hash of a file's content, or 0 if it cannot be read.
std::uint64_t stamped_file_hash(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return 0;
  try {
    return hash_text(Input::of_output(path).bytes());
  } catch (const InputError&) {
    return 0;
  }
}

struct CookStamp {
  std::string fingerprint;
  std::string asset_hash;
  std::string mesh;
  std::set<std::string> side_files;
};

/// An asset's stamp, which is empty if it has none.
CookStamp read_cook_stamp(const std::filesystem::path& asset) {
  std::ifstream file(cook_stamp_path(asset));
  CookStamp stamp;
  for (std::string* line : {&stamp.fingerprint, &stamp.asset_hash, &stamp.mesh})
    std::getline(file, *line);
  for (std::string path; std::getline(file, path);) stamp.side_files.insert(path);
  return stamp;
}

std::string stamped_asset_hash(const std::filesystem::path& asset) {
  return fmt::format("{:016x}", stamped_file_hash(asset.string()));
}

std::string cook_fingerprint(const Input& mesh, const CookSettings& settings,
                             const std::set<std::string>& side_files) {
  // The binding stops compiling when an option is added and not listed here.
  const auto& [unit, up, scale, fit, center, translate, weld, pieces, solidify, simplify, hulls,
               hull_vertices, tets] = settings.options;
  std::string text = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", kiln_version(), unit.value_or(0),
      up ? static_cast<int>(*up) : -1, scale, fit.value_or(0), center, translate.x, translate.y,
      translate.z, weld, pieces, solidify, simplify, hulls, hull_vertices, tets.value_or(0),
      settings.strict, settings.require_closed, hash_text(mesh.bytes()));
  // Another folder or working directory may put other files behind the same names.
  std::error_code error;
  if (!side_files.empty()) text += std::filesystem::absolute(mesh.name(), error).string();
  for (const std::string& path : side_files) {
    note_input(path);
    text += fmt::format(" {}", stamped_file_hash(path));
  }
  return fmt::format("{:016x}", hash_text(text));
}

}  // namespace

bool is_edited_asset(const std::string& path, bool is_stamped) {
  if (!is_regular_file(path)) return false;
  try {
    const Input input = Input::of_output(path);
    const bool is_fractured = !read_asset(input).chunks.empty();
    return (is_stamped || is_fractured) && check_seal(input) != Seal::broken;
  } catch (const InputError&) {
    return false;
  }
}

CookedState cooked_state(const Input& mesh, const std::string& asset_path,
                         const CookSettings& settings) {
  const CookStamp stamp = read_cook_stamp(asset_path);
  const bool is_stamped = !stamp.fingerprint.empty();
  const bool is_as_cooked = is_stamped && stamp.asset_hash == stamped_asset_hash(asset_path);
  return {is_stamped && stamp.fingerprint == cook_fingerprint(mesh, settings, stamp.side_files),
          is_as_cooked, !is_as_cooked && is_edited_asset(asset_path, is_stamped)};
}

void write_cook_stamp(const Input& mesh, const std::string& asset_path,
                      const CookSettings& settings, const std::vector<std::string>& side_files) {
  const std::set<std::string> paths(side_files.begin(), side_files.end());
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::path(asset_path).parent_path();
  std::string text = fmt::format("{}\n{}\n{}\n", cook_fingerprint(mesh, settings, paths),
                                 stamped_asset_hash(asset_path),
                                 std::filesystem::proximate(mesh.name(), folder, error).string());
  for (const std::string& path : paths) text += path + "\n";
  const std::filesystem::path path = cook_stamp_path(asset_path);
  std::filesystem::create_directory(path.parent_path(), error);
  write_text(path.string(), text);
}

std::vector<StampedAsset> stamped_assets(const std::filesystem::path& folder) {
  std::vector<StampedAsset> assets;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() != ".h5") continue;
    const std::string mesh = read_cook_stamp(entry->path()).mesh;
    if (!mesh.empty()) assets.push_back({entry->path(), folder / mesh});
  }
  for (StampedAsset& each : assets) each.mesh = std::filesystem::weakly_canonical(each.mesh, error);
  std::ranges::sort(assets, {}, &StampedAsset::asset);
  return assets;
}

bool remove_stamped_asset(const std::filesystem::path& asset) {
  std::error_code error;
  if (read_cook_stamp(asset).asset_hash != stamped_asset_hash(asset) ||
      !std::filesystem::remove(asset, error))
    return false;
  std::filesystem::remove(cook_stamp_path(asset), error);
  return true;
}

}  // namespace kiln

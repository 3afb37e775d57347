#include "cli/cook_stamp.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "core/hash.h"
#include "core/version.h"

namespace kiln {
namespace {

std::filesystem::path cook_stamp_path(const std::filesystem::path& asset) {
  return asset.parent_path() / ".kiln-cook" / asset.stem().concat(".stamp");
}

/// 0 for a file that cannot be read.
std::uint64_t stamped_file_hash(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return 0;
  try {
    return hash_text(Input(path).bytes());
  } catch (const InputError&) {
    return 0;
  }
}

std::string cook_fingerprint(const Input& mesh, const std::string& asset_path,
                             const CookSettings& settings,
                             const std::set<std::string>& side_files) {
  // The binding stops compiling when an option is added and not listed here.
  const auto& [unit, up, scale, fit, center, translate, weld, solidify, simplify, hulls,
               hull_vertices, tets] = settings.options;
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", kiln_version(),
                  unit.value_or(0), up ? static_cast<int>(*up) : -1, scale, fit.value_or(0), center,
                  translate.x, translate.y, translate.z, weld, solidify, simplify, hulls,
                  hull_vertices, tets.value_or(0), settings.strict, settings.require_closed,
                  hash_text(mesh.bytes()), stamped_file_hash(asset_path));
  // Another folder or working directory may put other files behind the same names.
  std::error_code error;
  if (!side_files.empty()) text += std::filesystem::absolute(mesh.name(), error).string();
  for (const std::string& path : side_files) text += fmt::format(" {}", stamped_file_hash(path));
  return fmt::format("{:016x}", hash_text(text));
}

}  // namespace

bool is_cooked_already(const Input& mesh, const std::string& asset_path,
                       const CookSettings& settings) {
  std::ifstream stamp(cook_stamp_path(asset_path));
  std::string fingerprint;
  if (!std::getline(stamp, fingerprint)) return false;
  std::set<std::string> side_files;
  for (std::string path; std::getline(stamp, path);) side_files.insert(path);
  return fingerprint == cook_fingerprint(mesh, asset_path, settings, side_files);
}

void write_cook_stamp(const Input& mesh, const std::string& asset_path,
                      const CookSettings& settings, const std::vector<std::string>& side_files) {
  const std::set<std::string> paths(side_files.begin(), side_files.end());
  std::string text = cook_fingerprint(mesh, asset_path, settings, paths) + "\n";
  for (const std::string& path : paths) text += path + "\n";
  const std::filesystem::path path = cook_stamp_path(asset_path);
  std::error_code error;
  std::filesystem::create_directory(path.parent_path(), error);
  Output output(path.string());
  output.write(text);
  output.commit();
}

}  // namespace kiln

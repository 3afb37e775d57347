#include "tests/fuzz/files.h"

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>

namespace kiln {
namespace {

constexpr std::uintmax_t largest_seed_bytes = 8192;

struct FuzzFolder {
  FuzzFolder() {
    if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot make " + path);
  }
  ~FuzzFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "kiln-fuzz-XXXXXX";
};

}  // namespace

std::string project_path(const std::string& name) { return KILN_SOURCE_DIR "/" + name; }

std::string file_bytes(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> project_files(const std::string& folder, std::string_view ending) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(project_path(folder))) {
    if (entry.is_regular_file() && entry.file_size() <= largest_seed_bytes &&
        entry.path().string().ends_with(ending)) {
      paths.insert(entry.path());
    }
  }
  std::vector<std::string> contents;
  contents.reserve(paths.size());
  for (const std::string& path : paths) contents.push_back(file_bytes(path));
  return contents;
}

std::string scratch_path(const std::string& name) {
  static const FuzzFolder folder;
  return folder.path + "/" + name;
}

std::string write_scratch(const std::string& name, std::string_view bytes) {
  std::string path = scratch_path(name);
  std::filesystem::remove(path);  // ext4 writes out a file that is truncated.
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

}  // namespace kiln

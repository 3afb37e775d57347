#include "io/file/missing_path.h"

#include <strings.h>

#include <algorithm>
#include <filesystem>
#include <optional>

namespace kiln {
namespace {

std::optional<std::filesystem::path> path_in_other_case(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  fs::path found;
  std::error_code error;
  for (const fs::path& part : path) {
    if (fs::exists(found / part, error)) {
      found /= part;
      continue;
    }
    fs::directory_iterator entry(found.empty() ? "." : found, error);
    while (entry != fs::end(entry) &&
           strcasecmp(entry->path().filename().c_str(), part.c_str()) != 0) {
      entry.increment(error);
    }
    if (entry == fs::end(entry)) return std::nullopt;
    found /= entry->path().filename();
  }
  // What was found may be a link that leads nowhere.
  return found != path && fs::exists(found, error) ? std::optional(found) : std::nullopt;
}

bool has_drive_letter(const std::filesystem::path& path) {
  return std::ranges::any_of(path, [](const std::filesystem::path& part) {
    return part.native().size() == 2 && part.native()[1] == ':';
  });
}

}  // namespace

std::string missing_path_remedy(const std::string& path) {
  if (std::ranges::any_of(path, [](unsigned char c) { return c < ' '; })) {
    return "in double quotes, a backslash makes a control character such as \\t; put the path in "
           "single quotes, or use forward slashes";
  }
  if (has_drive_letter(path)) return "there are no Windows drives here; write a relative path";
  if (const auto other = path_in_other_case(path))
    return "did you mean '" + other->string() + "'? Letter case matters";
  return "check the path, and that its folder exists";
}

}  // namespace kiln

#include "io/file/machine_paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace kiln {
namespace {

constexpr std::string_view before_a_path = " \t\r\n'\"([=,>";
constexpr std::string_view after_a_path = " \t\r\n'\")],;<";

/// The longest of `paths` that begins `text` and ends with a word. It may hold spaces.
std::size_t known_path_length(std::string_view text, const std::set<std::string>& paths) {
  std::size_t longest = 0;
  for (std::size_t end = 1; end <= text.size(); ++end) {
    const bool ends_word =
        end == text.size() || text[end] == ':' || after_a_path.find(text[end]) != std::string::npos;
    if (!ends_word) continue;
    const std::string start(text.substr(0, end));
    const auto next = paths.lower_bound(start);
    if (next == paths.end() || !next->starts_with(start)) break;
    if (*next == start) longest = end;
  }
  return longest;
}

/// One slash alone is more often a name, such as a ROS topic's.
std::size_t absolute_path_length(std::string_view text) {
  if (!is_absolute_path(text)) return 0;
  const std::string_view word = text.substr(0, text.find_first_of(after_a_path));
  return word.find_first_of("/\\") == word.find_last_of("/\\") ? 0 : word.size();
}

/// Gives each absolute path a short name of its own.
class MeshNames {
 public:
  std::string operator()(std::string_view path) {
    const std::size_t start = std::min(path.find_first_not_of(" \t"), path.size());
    if (!is_absolute_path(path.substr(start))) return std::string(path);
    const auto [entry, is_new] = names_.try_emplace(std::string(path));
    if (!is_new) return entry->second;
    const std::string name = file_name_of(path);
    const int count = ++counts_[name];
    return entry->second = count == 1 ? ".../" + name : fmt::format(".../{}/{}", count, name);
  }

 private:
  std::map<std::string, std::string> names_;
  std::map<std::string, int> counts_;
};

/// Copies the tag that begins `xml`, and returns its length. Names of links may look like paths.
std::size_t copy_urdf_tag(std::string_view xml, MeshNames& mesh_name, std::string& copy) {
  for (std::size_t at = 0;;) {
    const std::size_t open = xml.find_first_of("\"'>", at);
    const std::size_t close =
        open == std::string::npos || xml[open] == '>' ? open : xml.find(xml[open], open + 1);
    if (close == open || close == std::string::npos) {
      const std::size_t end = close == std::string::npos ? xml.size() : close + 1;
      copy += xml.substr(at, end - at);
      return end;
    }
    const std::string_view lead = xml.substr(at, open + 1 - at);
    const std::string_view value = xml.substr(open + 1, close - open - 1);
    const bool is_file = lead.find("filename") != std::string::npos || value.starts_with("file:/");
    copy += fmt::format("{}{}{}", lead, is_file ? mesh_name(value) : value, xml[close]);
    at = close + 1;
  }
}

}  // namespace

bool is_absolute_path(std::string_view path) {
  const bool has_drive = path.size() > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
  return has_drive || path.starts_with('/') || path.starts_with("\\\\") ||
         path.starts_with("file:/");
}

std::string file_name_of(std::string_view path) {
  path = path.substr(0, path.find_last_not_of("/\\") + 1);
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

std::string without_machine_folder(std::string_view path) {
  return is_absolute_path(path) ? file_name_of(path) : std::string(path);
}

std::string with_file_names_only(std::string_view text, const std::set<std::string>& paths) {
  std::string result;
  while (!text.empty()) {
    std::size_t length = known_path_length(text, paths);
    if (length == 0) length = absolute_path_length(text);
    result += file_name_of(text.substr(0, length));
    text.remove_prefix(length);
    const std::string_view word =
        text.substr(0, std::min(text.find_first_of(before_a_path), text.size()) + 1);
    result += word;
    text.remove_prefix(word.size());
  }
  return result;
}

std::string urdf_without_machine_folders(std::string_view xml) {
  MeshNames mesh_name;
  std::string copy;
  while (!xml.empty()) {
    std::size_t length = 0;
    if (xml.starts_with("<!--") || xml.starts_with("<![CDATA[")) {
      const bool is_comment = xml[2] == '-';
      const std::size_t start = is_comment ? 4 : 9;
      length = std::min(xml.find(is_comment ? "-->" : "]]>", start), xml.size());
      copy += xml.substr(0, start);
      copy += with_file_names_only(xml.substr(start, length - start));
    } else if (xml.starts_with('<')) {
      length = copy_urdf_tag(xml, mesh_name, copy);
    } else {
      length = std::min(xml.find('<'), xml.size());
      copy += with_file_names_only(xml.substr(0, length));
    }
    xml.remove_prefix(length);
  }
  return copy;
}

}  // namespace kiln

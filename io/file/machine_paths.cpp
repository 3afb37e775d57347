#include "io/file/machine_paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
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
    const std::size_t start = std::min(path.find_first_not_of(" \t\r\n"), path.size());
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

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || (c & 0x80) != 0 || c == '_';
}

/// Whether an absolute path begins there, wherever in a sentence, a list or a command that is.
bool begins_path(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  const std::string_view rest = text.substr(at);
  const char last = at == 0 ? ' ' : before.back();
  if (!rest.starts_with('/')) {
    const bool is_windows =
        rest.starts_with("\\\\") || rest.substr(1).starts_with(":\\") ||
        (rest.substr(1).starts_with(":/") && !rest.substr(1).starts_with("://"));
    return !is_name_character(last) && (is_windows || rest.starts_with("file:/"));
  }
  if (last == ':' && rest.starts_with("//") && !rest.starts_with("///")) return false;  // A URL.
  const std::size_t name = rest.substr(0, 8).find_first_not_of('/');
  if (name == std::string_view::npos || (!is_name_character(rest[name]) && rest[name] != '.'))
    return false;
  const bool follows_option = at >= 2 && text[at - 2] == '-' && (at == 2 || text[at - 3] == ' ');
  // After any of these the slash is within a relative path, or in a closing tag.
  return follows_option ||
         (!is_name_character(last) && std::string_view("./<)}*+-").find(last) == std::string::npos);
}

/// For text that kiln does not read. A folder's name may hold spaces, so a path is taken to reach
/// the last slash before a quote, a tag or the line's end. Only the name of a file is kept.
std::string without_paths(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (!begins_path(text, at)) {
      result += text[at++];
      continue;
    }
    const std::string_view reach = text.substr(at, text.find_first_of("\"<>\r\n", at) - at);
    const std::string_view name = reach.substr(reach.find_last_of("/\\") + 1);
    const std::size_t dot = name.find_last_of('.');
    const bool is_file =
        dot < name.size() && dot + 1 < name.size() && is_name_character(name[dot + 1]);
    result += is_file ? ".../" + std::string(name) : "...";
    at += reach.size();
  }
  return result;
}

/// Whether the attribute names a link or a joint, which may look like a path.
bool is_urdf_name(std::string_view element, std::string_view attribute) {
  if (element == "link" || element == "joint") return attribute == "name";
  if (element == "parent" || element == "child") return attribute == "link";
  return element == "mimic" && attribute == "joint";
}

/// Copies the tag that begins `xml`, and returns its length.
std::size_t copy_urdf_tag(std::string_view xml, MeshNames& mesh_name, std::string& copy) {
  constexpr std::string_view gaps = " \t\r\n=<>/\"'";
  const std::size_t start = std::min(xml.find_first_not_of(gaps), xml.size());
  const std::string_view element = xml.substr(start, xml.find_first_of(gaps, start) - start);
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
    std::string_view attribute = lead.substr(0, lead.find_last_not_of(gaps) + 1);
    attribute.remove_prefix(attribute.find_last_of(gaps) + 1);
    const std::string_view value = xml.substr(open + 1, close - open - 1);
    copy += lead;
    if (is_urdf_name(element, attribute)) {
      copy += value;
    } else {
      copy +=
          element == "mesh" && attribute == "filename" ? mesh_name(value) : without_paths(value);
    }
    copy += xml[close];
    at = close + 1;
  }
}

/// How what is neither a tag nor plain text begins and ends.
constexpr auto xml_sections = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}, {"<!", ">"}});

}  // namespace

bool is_absolute_path(std::string_view path) {
  const bool has_drive = path.size() > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
  const std::size_t scheme =
      std::min(path.find_first_not_of("abcdefghijklmnopqrstuvwxyz"), path.size());
  return has_drive || path.starts_with('/') || path.starts_with("\\\\") ||
         path.starts_with("file:/") || path.substr(scheme).starts_with(":///");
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
    const auto* section = std::ranges::find_if(
        xml_sections, [&](const auto& marks) { return xml.starts_with(marks.first); });
    if (section != xml_sections.end()) {
      const std::size_t start = section->first.size();
      length = std::min(xml.find(section->second, start), xml.size());
      copy += section->first;
      copy += without_paths(xml.substr(start, length - start));
    } else if (xml.starts_with('<')) {
      length = copy_urdf_tag(xml, mesh_name, copy);
    } else {
      length = std::min(xml.find('<'), xml.size());
      copy += without_paths(xml.substr(0, length));
    }
    xml.remove_prefix(length);
  }
  return copy;
}

}  // namespace kiln

#include "simulate/run/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "core/hash.h"

namespace kiln {
namespace {

/// Removes the value of `file:` or `files:` from an entry's line.
void erase_file_path(std::string& line, std::string_view before_key) {
  const std::size_t key = std::min(line.find(fmt::format("{}file: ", before_key)),
                                   line.find(fmt::format("{}files: ", before_key)));
  if (key == std::string::npos) return;
  const std::size_t first = line.find(": ", key) + 2;
  line.replace(line.size() - 1, 1, ", ");  // The closing brace.
  const std::size_t last = line[first] == '"' ? line.find("\", ", first + 1) : first;
  if (last != std::string::npos) line.replace(first, line.find(", ", last) - first, "...");
  if (line.ends_with(", ")) line.replace(line.size() - 2, 2, "}");
}

/// What a comparison of scenes leaves out, besides the seed and the paths of assets.
struct IgnoredKeys {
  bool action_paths = false;
  bool episodes = false;
};

/// The seed is compared on its own, and files by their content, wherever they lay. The top-level
/// keys are sorted, since their order differs between versions.
std::vector<std::string> comparable_scene_lines(std::string_view text, const IgnoredKeys& ignored) {
  std::map<std::string_view, std::vector<std::string>> sections;
  std::string_view section;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (!line.starts_with(' ')) section = line;
    if (line.starts_with("seed:") || (ignored.episodes && line.starts_with("episodes:"))) continue;
    std::vector<std::string>& lines = sections[section.substr(0, section.find(':'))];
    lines.emplace_back(line);
    if (section == "assets:") erase_file_path(lines.back(), "{");
    if (section == "actions:" && ignored.action_paths) erase_file_path(lines.back(), ", ");
  }
  std::vector<std::string> all;
  for (const auto& [key, lines] : sections) all.insert(all.end(), lines.begin(), lines.end());
  return all;
}

/// The key that opens a long line, and the part around column `at`.
std::string line_excerpt(std::string_view line, std::size_t at) {
  constexpr std::size_t reach = 40;
  const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
  const std::string_view ending = at + reach < line.size() ? "..." : "";
  line = line.substr(0, at + reach);
  if (at <= indent + (2 * reach)) return fmt::format("{}{}", line.substr(indent), ending);
  const std::string_view key = line.substr(indent, std::min(line.find(':') - indent, reach));
  return fmt::format("{}: ...{}{}", key, line.substr(at - reach), ending);
}

std::string scene_difference(const std::string& a, const std::string& b,
                             const IgnoredKeys& ignored) {
  std::vector<std::string> lines_a = comparable_scene_lines(a, ignored);
  std::vector<std::string> lines_b = comparable_scene_lines(b, ignored);
  const std::size_t count = std::max(lines_a.size(), lines_b.size());
  lines_a.resize(count, "(nothing)");
  lines_b.resize(count, "(nothing)");
  const auto [in_a, in_b] = std::ranges::mismatch(lines_a, lines_b);
  if (in_a == lines_a.end()) return {};
  const std::string& line_a = *in_a;
  const std::string& line_b = *in_b;
  const auto at =
      static_cast<std::size_t>(std::ranges::mismatch(line_a, line_b).in1 - line_a.begin());
  return fmt::format("the scene differs, first at '{}' against '{}'", line_excerpt(line_a, at),
                     line_excerpt(line_b, at));
}

std::string asset_difference(const RunHeader& a, const RunHeader& b) {
  std::map<std::string, std::array<std::uint64_t, 2>> hashes;
  for (std::size_t i = 0; i < a.assets.size(); ++i) hashes[a.assets[i].name][0] = a.asset_hashes[i];
  for (std::size_t i = 0; i < b.assets.size(); ++i) hashes[b.assets[i].name][1] = b.asset_hashes[i];
  std::erase_if(hashes, [](const auto& entry) { return entry.second[0] == entry.second[1]; });
  if (hashes.empty()) return {};
  const std::string& first = hashes.begin()->first;
  if (hashes.size() == 1) return fmt::format("asset '{}' differs", first);
  return fmt::format("asset '{}' and {} more differ", first, hashes.size() - 1);
}

std::string action_file_difference(const RunHeader& a, const RunHeader& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a.action_files, b.action_files);
  if (in_a == a.action_files.end() || in_b == b.action_files.end()) return {};
  return fmt::format("the file of action '{}' differs", in_a->action);
}

template <class T>
std::string origin_difference(std::string_view what, const T& a, const T& b) {
  return a == b ? std::string() : fmt::format("the {} differs: {} against {}", what, a, b);
}

}  // namespace

std::string_view status_name(EpisodeStatus status) {
  constexpr std::array names{"terminated", "truncated", "invalid", "unfinished"};
  return names.at(static_cast<std::size_t>(status));
}

std::uint64_t hash_frame(const Layout& layout, const Frame& frame, std::uint64_t event_block_hash) {
  std::uint64_t hash = static_cast<std::uint64_t>(frame.step) ^ event_block_hash;
  for (std::size_t index = 0; index < layout.channels.size(); ++index) {
    const std::vector<std::byte>& rows = frame.data[index];
    // Leaving out empty channels lets a new system join without changing other scenes' hashes.
    if (rows.empty() || layout.channels[index].cadence == Cadence::episode) continue;
    hash = hash_bytes(rows.data(), rows.size(), hash);
  }
  return hash;
}

std::uint64_t extend_run_hash(std::uint64_t run_hash, std::uint64_t frame_hash) {
  return hash_bytes(&frame_hash, sizeof frame_hash, run_hash);
}

std::string hash_digits(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::string OriginDifferences::first_that_matters() const {
  for (const std::string* difference : {&physics_revision, &seed, &scene, &assets}) {
    if (!difference->empty()) return *difference;
  }
  return {};
}

std::string dataset_difference(const RunHeader& a, const RunHeader& b) {
  if (a.format_version != b.format_version)
    return origin_difference("format version", a.format_version, b.format_version);
  const auto form = [](const Channel& c) { return std::tie(c.path, c.cadence, c.type, c.shape); };
  const bool fit =
      std::ranges::equal(a.layout.channels, b.layout.channels, {}, form, form) &&
      std::ranges::equal(a.sample_keys, b.sample_keys, {}, &SampleKey::path, &SampleKey::path) &&
      a.decision_names == b.decision_names && a.assets.size() == b.assets.size();
  return fit ? "" : "it has other channels";
}

OriginDifferences compare_origins(const RunHeader& a, const RunHeader& b,
                                  bool ignores_episode_count) {
  const IgnoredKeys ignored{.action_paths = !a.action_files.empty() && !b.action_files.empty(),
                            .episodes = ignores_episode_count};
  const std::string scene = scene_difference(a.scene_text, b.scene_text, ignored);
  return {scene.empty() ? action_file_difference(a, b) : scene, asset_difference(a, b),
          origin_difference("seed", a.seed, b.seed),
          origin_difference("physics revision", a.physics_revision, b.physics_revision),
          origin_difference("kiln version", a.kiln_version, b.kiln_version)};
}

std::string controller_difference(const RunHeader& a, const RunHeader& b) {
  if (!a.controller || !b.controller) return {};
  if (a.controller->files != b.controller->files) return "the controller's files differ";
  return a.controller->words == b.controller->words ? "" : "the controller's command differs";
}

}  // namespace kiln

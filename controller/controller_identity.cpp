#include "controller/controller_identity.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "core/hash.h"
#include "io/file/file.h"

namespace kiln {
namespace {

/// A command's words, unquoted. Each of the shell's operators is a word, and nothing is expanded.
std::vector<std::string> shell_command_words(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    const auto is_among = [&](std::string_view set) {
      return quote == 0 && set.find(c) != std::string_view::npos;
    };
    if (c == '\\' && quote != '\'' && at + 1 < command.size()) {
      words.back() += command[++at];
    } else if (c == quote || is_among("'\"")) {
      quote = c == quote ? '\0' : c;
    } else if (is_among(" \t\n")) {
      words.emplace_back();
    } else if (is_among("|&;<>()=")) {
      words.emplace_back(1, c);
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == "="; });
  return words;
}

bool is_written_by_controller(const std::string& before, const std::filesystem::path& word) {
  constexpr std::array log_extensions{".log", ".out", ".err", ".jsonl"};
  return before == ">" || before == "tee" || before == "-o" || before.starts_with("--out") ||
         before.starts_with("--log") || word.stem() == "log" ||
         std::ranges::count(log_extensions, word.extension().string()) > 0;
}

std::string python_module_file(std::string module) {
  std::ranges::replace(module, '.', '/');
  return module + ".py";
}

}  // namespace

ControllerIdentity identify_controller(const std::string& command) {
  ControllerIdentity identity;
  std::string before;
  for (const std::string& word : shell_command_words(command)) {
    const std::string path =
        before == "-m" && !is_regular_file(word) ? python_module_file(word) : word;
    const bool is_written = is_written_by_controller(before, word);
    before = word;
    if (is_written) continue;
    if (const std::optional<std::uint64_t> content = hash_regular_file(path)) {
      identity.files = hash_bytes(&*content, sizeof *content, identity.files);
    } else {
      identity.words = hash_bytes(word.data(), word.size(), identity.words);
    }
  }
  return identity;
}

}  // namespace kiln

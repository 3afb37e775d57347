// Reading a shell command without running any of it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

struct ShellWord {
  std::string text;
  /// Where a relative path starts, after any `cd`. Empty for the working folder.
  std::filesystem::path folder;
  std::string python_path;  ///< PYTHONPATH, as it is there.
};

/// Quotes are removed, and variables, `~` and `$(pwd)` are expanded. Each operator is a word, and
/// `=` parts two. The command of `sh -c` is read too.
std::vector<ShellWord> read_shell_words(std::string_view command);

}  // namespace kiln

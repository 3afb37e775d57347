#include "controller/controller_identity.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>

#include "controller/shell_words.h"
#include "core/hash.h"
#include "io/file/file.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_folder_entries = 2000;
constexpr std::uintmax_t most_folder_bytes = std::uintmax_t{4} << 30;

bool is_listed_in(std::initializer_list<std::string_view> list, std::string_view word) {
  return std::ranges::find(list, word) != list.end();
}

std::vector<std::string> parts_between(std::string text, std::string_view separators) {
  for (const char separator : separators) std::ranges::replace(text, separator, '\n');
  std::istringstream lines(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(lines, part);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

bool looks_like_log(const fs::path& path) {
  return is_listed_in({"log", "logs"}, path.stem().string()) ||
         is_listed_in({".log", ".out", ".err", ".jsonl"}, path.extension().string()) ||
         path.filename().string().starts_with("events.out.");
}

/// Whether the word after `before` is a place that the controller writes.
bool precedes_output(const std::string& before) {
  const auto is_for_output = [](const std::string& part) {
    return is_listed_in({"out", "output", "log", "save", "cache", "tmp", "temp"}, part);
  };
  return is_listed_in({">", "tee", "-o", "TMPDIR"}, before) || before.starts_with("--out") ||
         before.starts_with("--log") ||
         (before.starts_with("--") &&
          std::ranges::any_of(parts_between(before, "-_"), is_for_output));
}

/// Whether the folder after `before` is a place to work or search in, and not the controller's own.
bool precedes_place(const std::string& before) {
  return is_listed_in({"cd", "PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "HOME"}, before) ||
         before.ends_with("_HOME");
}

bool is_interpreter(const fs::path& path) {
  const std::string name = path.filename();
  return is_listed_in({"python", "sh", "bash", "env", "node", "julia"},
                      name.substr(0, name.find_first_of("0123456789")));
}

bool holds_working_folder(const fs::path& folder) {
  std::error_code error;
  const fs::path way = fs::relative(fs::current_path(error), folder, error);
  return !way.empty() && *way.begin() != "..";
}

/// Sorted. Nothing if there are too many to go through.
std::optional<std::vector<fs::path>> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  std::size_t entries = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied,
                                           error);
       at != fs::recursive_directory_iterator(); at.increment(error)) {
    if (++entries > most_folder_entries) return std::nullopt;
    const std::string name = at->path().filename();
    if (name.starts_with('.') || name == "__pycache__" || looks_like_log(name)) {
      at.disable_recursion_pending();
    } else if (is_regular_file(at->path().string())) {
      files.push_back(at->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> matches_of_pattern(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// The first part of each module's name in the lines `import a.b as c, d` and `from e import f`.
std::vector<std::string> imported_names(const fs::path& source) {
  std::vector<std::string> names;
  std::ifstream file(source);
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> words =
        parts_between(line.substr(0, line.find_first_of("#;")), " \t\r,");
    if (words.empty() || (words[0] != "import" && words[0] != "from")) continue;
    for (std::size_t i = 1; i < words.size() && words[i] != "import"; ++i) {
      if (words[i] != "as" && words[i - 1] != "as")
        names.push_back(words[i].substr(0, words[i].find('.')));
    }
  }
  return names;
}

class ControllerHasher {
 public:
  explicit ControllerHasher(const std::function<bool(const std::string&)>& is_output)
      : is_output_(is_output) {}

  void add_word(const std::string& before, const ShellWord& word) {
    if (precedes_output(before) || looks_like_log(word.text)) return;
    roots_.clear();
    for (const std::string& root : parts_between(word.python_path, ":"))
      roots_.push_back(word.folder / root);
    const fs::path path = word.folder / word.text;
    if (add_named_file(path)) return;
    if (before == "-m") {
      roots_.insert(roots_.begin(), word.folder);
      add_module(word.text.substr(0, word.text.find('.')), false);
    } else if (word.text.find('*') != std::string::npos) {
      for (const std::string& match : matches_of_pattern(path)) {
        if (!looks_like_log(match) && !is_output_(match)) add_named_file(match);
      }
    } else if (!precedes_place(before) && add_folder(path, false)) {
      return;
    }
    result.identity.words = hash_bytes(word.text.data(), word.text.size(), result.identity.words);
  }

  IdentifiedController result;

 private:
  bool add_content(const fs::path& path) {
    const std::optional<std::uint64_t> content = hash_regular_file(path);
    if (!content) return false;
    result.identity.files = hash_bytes(&*content, sizeof *content, result.identity.files);
    return true;
  }

  void add_imports(const fs::path& source) {
    if (source.extension() != ".py") return;
    for (const std::string& name : imported_names(source)) add_module(name, true);
  }

  bool add_named_file(const fs::path& path) {
    if (!add_content(path)) return false;
    if (!is_interpreter(path)) result.compared.push_back(path);
    roots_.insert(roots_.begin(), path.parent_path());
    add_imports(path);
    return true;
  }

  void add_module(const std::string& name, bool sources_only) {
    if (name.empty() || name.find('/') != std::string::npos || !modules_.insert(name).second)
      return;
    for (const fs::path& root : roots_) {
      const fs::path source = root / (name + ".py");
      if (add_content(source)) {
        result.compared.push_back(source);
        add_imports(source);
        return;
      }
      if (add_folder(root / name, sources_only)) return;
    }
  }

  bool add_folder(const fs::path& folder, bool sources_only) {
    std::error_code error;
    if (!fs::is_directory(folder, error) || holds_working_folder(folder)) return false;
    // The sticky bit marks a folder that everyone writes in, such as /tmp.
    if ((fs::status(folder, error).permissions() & fs::perms::sticky_bit) != fs::perms::none)
      return false;
    std::optional<std::vector<fs::path>> files = files_under(folder);
    std::uintmax_t bytes = 0;
    if (files) {
      std::erase_if(*files, [&](const fs::path& file) {
        return sources_only ? file.extension() != ".py" : is_output_(file);
      });
      for (const fs::path& file : *files) bytes += fs::file_size(file, error);
    }
    if (!files || bytes > most_folder_bytes) {
      result.passed_over.push_back(folder);
      return false;
    }
    if (bytes == 0) return false;
    result.compared.push_back(folder / "");
    for (const fs::path& file : *files) {
      if (!add_content(file)) continue;
      const std::string name = file.lexically_relative(folder / "");
      result.identity.files = hash_bytes(name.data(), name.size(), result.identity.files);
      add_imports(file);
    }
    return true;
  }

  const std::function<bool(const std::string&)>& is_output_;
  std::vector<fs::path> roots_;  ///< Where Python looks for modules.
  std::set<std::string> modules_;
};

}  // namespace

IdentifiedController identify_controller(const std::string& command,
                                         const std::function<bool(const std::string&)>& is_output) {
  ControllerHasher hasher(is_output);
  std::string before;
  for (const ShellWord& word : read_shell_words(command)) {
    hasher.add_word(before, word);
    before = word.text;
  }
  return std::move(hasher.result);
}

}  // namespace kiln

#include "controller/shell_words.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <utility>

namespace kiln {
namespace {

constexpr std::string_view shell_blanks = " \t\n";

bool is_in_variable_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// wordexp() cannot do this, since it knows nothing of the command's own `cd` and assignments.
class ShellReader {
 public:
  ShellReader() {
    std::error_code error;
    start_ = std::filesystem::current_path(error);
  }

  void read(std::string_view rest) {
    char quote = 0;
    while (!rest.empty()) {
      if (quote != '\'' && take_expansion(rest, quote != 0)) continue;
      const char c = rest.front();
      rest.remove_prefix(1);
      const auto is_among = [&](std::string_view set) {
        return quote == 0 && set.find(c) != std::string_view::npos;
      };
      if (c == '\\' && quote != '\'' && !rest.empty()) {
        if (rest.front() != '\n') word_ += rest.front();
        rest.remove_prefix(1);
      } else if ((quote != 0 && c == quote) || is_among("'\"")) {
        quote = c == quote ? '\0' : c;
      } else if (is_among("=")) {
        std::string name = word_;
        end_word();
        if (!name.starts_with('-')) assigned_ = std::move(name);
      } else if (is_among(shell_blanks)) {
        end_word();
      } else if (is_among("|&;<>()")) {
        end_word();
        word_ = c;
        end_word();
      } else {
        word_ += c;
      }
    }
    end_word();
  }

  std::vector<ShellWord> words;

 private:
  std::string variable(const std::string& name) const {
    if (name == "PWD") return folder_.empty() ? start_ : start_ / folder_;
    if (const auto found = variables_.find(name); found != variables_.end()) return found->second;
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? value : "";
  }

  /// Whether `rest` began with something to expand, which is then taken off it.
  bool take_expansion(std::string_view& rest, bool is_quoted) {
    const auto take = [&](std::size_t size, const std::string& value, bool splits) {
      rest.remove_prefix(size);
      for (const char c : value) {
        if (splits && assigned_.empty() && shell_blanks.find(c) != std::string_view::npos) {
          end_word();
        } else {
          word_ += c;
        }
      }
      return true;
    };
    if (!is_quoted && word_.empty() && (rest == "~" || rest.starts_with("~/")))
      return take(1, variable("HOME"), false);
    for (const std::string_view call : {"$(pwd)", "`pwd`"}) {
      if (rest.starts_with(call)) return take(call.size(), variable("PWD"), !is_quoted);
    }
    if (!rest.starts_with('$')) return false;
    const bool is_braced = rest.starts_with("${");
    const std::string_view from_name = rest.substr(is_braced ? 2 : 1);
    const std::string name(from_name.begin(),
                           std::ranges::find_if_not(from_name, is_in_variable_name));
    if (name.empty()) return false;
    if (!is_braced) return take(1 + name.size(), variable(name), !is_quoted);
    const std::size_t close = from_name.find('}');
    if (close == std::string_view::npos) return false;
    const std::string_view fallback = from_name.substr(name.size(), close - name.size());
    std::string value = variable(name);
    if (value.empty() && fallback.starts_with(":-")) value = fallback.substr(2);
    return take(close + 3, value, !is_quoted);
  }

  bool follows_shell_option() const {
    if (words.size() < 2) return false;
    const std::string& option = words.back().text;
    const auto shell = std::filesystem::path(words[words.size() - 2].text).filename();
    return option.starts_with('-') && option.ends_with('c') && (shell == "sh" || shell == "bash");
  }

  void end_word() {
    std::string word = std::exchange(word_, {});
    if (!assigned_.empty()) variables_[std::exchange(assigned_, {})] = word;
    if (word.empty()) return;
    if (follows_shell_option() && shells_left_-- > 0) {
      words.pop_back();
      read(word);
      return;
    }
    const bool enters = !words.empty() && words.back().text == "cd";
    words.push_back({word, folder_, variable("PYTHONPATH")});
    if (enters) folder_ /= word;
  }

  std::filesystem::path start_;
  std::filesystem::path folder_;
  std::map<std::string, std::string> variables_;
  int shells_left_ = 8;  ///< A variable may hold a command that expands it again.
  std::string word_;
  std::string assigned_;  ///< The variable whose value `word_` is.
};

}  // namespace

std::vector<ShellWord> read_shell_words(std::string_view command) {
  ShellReader reader;
  reader.read(command);
  return std::move(reader.words);
}

}  // namespace kiln

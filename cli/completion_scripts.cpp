#include "cli/completion_scripts.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "cli/subcommand.h"

namespace kiln {
namespace {

/// What a shell needs to know of an option or a positional argument.
struct Completion {
  Option::Kind kind = Option::Kind::flag;
  std::vector<std::string> names;  ///< Such as "-o" and "--output".
  std::string description;
  std::string choices;  ///< With spaces between.
  bool takes_path = false;
  bool takes_named_path = false;  ///< NAME=FILE.
  bool repeats = false;
};

struct CommandCompletions {
  std::string name;
  std::string summary;
  std::vector<Completion> options;
  std::vector<Completion> positionals;
};

Completion completion_of(const Option& option) {
  const std::string& help = option.help;
  const std::size_t clause_end = std::min({help.find(" ("), help.find("; "), help.find(". ")});
  Completion completion{
      .kind = option.kind, .description = help.substr(0, clause_end), .repeats = option.repeats};
  for (const Argument& name : Argument{.text = option.name}.split(','))
    completion.names.push_back(name.text);
  const auto is_placeholder = [](char c) { return c >= 'A' && c <= 'Z'; };
  for (const Argument& word : Argument{.text = option.value_name}.split('|')) {
    if (std::ranges::any_of(word.text, is_placeholder)) continue;
    completion.choices.append(completion.choices.empty() ? "" : " ").append(word.text);
  }
  completion.takes_named_path = option.value_name.ends_with("=FILE");
  completion.takes_path = option.value_name.ends_with("FILE") ||
                          (option.kind == Option::Kind::positional && option.value_name.empty());
  return completion;
}

std::vector<CommandCompletions> all_completions() {
  std::vector<CommandCompletions> commands;
  for (const CommandEntry& entry : CommandEntry::all()) {
    const Subcommand subcommand(entry);
    CommandCompletions command{subcommand.name(), subcommand.options().summary};
    for (const Option& option : subcommand.options().declared()) {
      (option.kind == Option::Kind::positional ? command.positionals : command.options)
          .push_back(completion_of(option));
    }
    command.options.push_back({.names = {"--help"}, .description = "Show the options"});
    commands.push_back(command);
  }
  return commands;
}

std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// Safe between double quotes in zsh.
std::string zsh_escaped(std::string_view text) { return backslashed(text, "\"$`[]:"); }

std::string fish_quoted(std::string_view text) { return "'" + backslashed(text, "'") + "'"; }

/// Readline's own completion of paths knows how to quote them, and starts anew after "=".
std::string bash_action(const Completion& completion) {
  if (completion.takes_path) return "compopt -o default";
  return completion.choices.empty() ? ":" : fmt::format("words='{}'", completion.choices);
}

std::string zsh_action(const Completion& completion) {
  if (completion.takes_named_path) return "_kiln_named_path";
  if (completion.takes_path) return "_files";
  return completion.choices.empty() ? " " : "(" + completion.choices + ")";
}

std::string fish_action(const Completion& completion) {
  if (completion.takes_path) return " -F";
  return completion.choices.empty() ? " -f" : " -f -a " + fish_quoted(completion.choices);
}

}  // namespace

std::string bash_completion() {
  std::string commands;
  std::string cases;
  for (const CommandCompletions& command : all_completions()) {
    commands += command.name + " ";
    std::string names;
    for (const Completion& option : command.options) {
      names += fmt::format(" {}", fmt::join(option.names, " "));
      if (option.kind != Option::Kind::value) continue;
      cases +=
          fmt::format("    {}:{}:*) {} ;;\n", command.name,
                      fmt::join(option.names, ":* | " + command.name + ":"), bash_action(option));
    }
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, names.substr(1));
    if (!command.positionals.empty())
      cases += fmt::format("    {}:*) {} ;;\n", command.name, bash_action(command.positionals[0]));
  }
  return fmt::format(R"sh(# Completes kiln in bash. Written by: kiln completion bash
_kiln() {{
  local command=${{COMP_WORDS[1]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} word=$2 words=
  ((COMP_CWORD > 1)) || command=
  # Bash splits --option=value into three words.
  [[ $before != = ]] || before=${{COMP_WORDS[COMP_CWORD - 2]}}
  case $command:$before:$word in
    :*) words='{}--help --version' ;;
    *:*\>:* | *:\<:*) compopt -o default ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -F _kiln kiln
)sh",
                     commands, cases);
}

std::string zsh_completion() {
  std::string commands;
  std::string cases;
  for (const CommandCompletions& command : all_completions()) {
    commands += fmt::format("    \"{}:{}\"\n", command.name, zsh_escaped(command.summary));
    cases += fmt::format("    {}) _arguments", command.name);
    for (const Completion& option : command.options) {
      const bool has_value = option.kind == Option::Kind::value;
      for (const std::string& name : option.names) {
        cases += fmt::format(" \\\n      \"{}{}{}[{}]{}\"", option.repeats ? "*" : "", name,
                             has_value && name.starts_with("--") ? "=" : "",
                             zsh_escaped(option.description),
                             has_value ? ":value:" + zsh_action(option) : "");
      }
    }
    for (const Completion& argument : command.positionals) {
      cases += fmt::format(" \\\n      \"{}:{}:{}\"", argument.repeats ? "*" : "",
                           argument.names[0], zsh_action(argument));
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef kiln
# Completes kiln in zsh. Written by: kiln completion zsh
_kiln_named_path() {{ compset -P 1 '*=' && _files }}

_kiln() {{
  local -a subcommands=(
{}    "--help:Show the commands"
    "--version:Show the version"
  )
  if ((CURRENT == 2)); then
    _describe command subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}

# On the fpath, this file is the body of _kiln. Otherwise it is being sourced.
if [[ $funcstack[1] == _kiln ]]; then _kiln "$@"; else compdef _kiln kiln; fi
)sh",
                     commands, cases);
}

std::string fish_completion() {
  std::string text = R"sh(# Completes kiln in fish. Written by: kiln completion fish
function __kiln_runs
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end

complete -c kiln -f
complete -c kiln -n __kiln_runs -l help -d 'Show the commands'
complete -c kiln -n __kiln_runs -l version -d 'Show the version'
)sh";
  for (const CommandCompletions& command : all_completions()) {
    text += fmt::format("\ncomplete -c kiln -n __kiln_runs -a {} -d {}\n", command.name,
                        fish_quoted(command.summary));
    const std::string start = fmt::format("complete -c kiln -n '__kiln_runs {}'", command.name);
    if (!command.positionals.empty()) text += start + fish_action(command.positionals[0]) + "\n";
    for (const Completion& option : command.options) {
      text += start;
      for (const std::string& name : option.names)
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (option.kind == Option::Kind::value) text += " -r" + fish_action(option);
      text += " -d " + fish_quoted(option.description) + "\n";
    }
  }
  return text;
}

}  // namespace kiln

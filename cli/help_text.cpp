#include "cli/help_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace kiln {
namespace {

constexpr std::size_t help_width = 100;
constexpr std::size_t option_column = 26;
constexpr std::size_t command_column = 14;

constexpr std::string_view reference_introduction = R"(# Commands

<!-- Written by: kiln help --markdown -o docs/commands.md -->

`kiln COMMAND --help` prints a command's part of this page.

- `-o FILE` names the output. Without it, data goes to standard output, unless that is a terminal.
- `-`, or no input, reads standard input. The format is recognised from the content.
- Summaries, warnings and progress go to standard error, and `--report` writes them as JSON.
- A failure never replaces an existing output, and no output replaces an input. See
  [what is replaced](formats.md#what-is-replaced).
- Of an option that takes one value, the last wins.
- `--threads`, `--backend`, `--lanes` and `--envs` [change no result](determinism.md).

| Exit | Meaning |
|---|---|
| 0 | Done |
| 1 | A check failed: `replay`, `diff`, `expect:`, `--strict`, `--verify`. The report is still written |
| 2 | Bad usage or bad input |
| 3 | More episodes went invalid than `--max-invalid` allows. The recording is written and flags them |
| 4 | The machine failed: disk full, out of memory, no GPU |
| 128 + n | Stopped by signal n |

)";

std::string help_example(const std::string& example) {
  std::string text = "\nExample:\n";
  for (const Argument& line : Argument{.text = example}.split('\n'))
    text += "  " + line.text + "\n";
  return text;
}

std::string help_label(const Option& option) {
  std::string label = option.name;
  if (const auto comma = label.find(','); comma != std::string::npos) label.insert(comma + 1, " ");
  if (option.kind == Option::Kind::value) label += " " + option.value_name;
  if (option.kind == Option::Kind::positional && option.repeats) label += "...";
  return label;
}

std::string usage_line(const Subcommand& command) {
  std::string usage = "kiln " + command.name();
  for (const Option& option : command.options().declared()) {
    if (option.kind != Option::Kind::positional) continue;
    usage += option.required ? " " + help_label(option) : " [" + help_label(option) + "]";
  }
  return usage + " [OPTIONS]";
}

/// A bar ends a table's cell even inside backticks.
std::string escape_bars(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '|' ? "\\|" : std::string(1, c);
  return escaped;
}

}  // namespace

std::string help_row(std::string_view label, const std::string& text, std::size_t column) {
  std::string rows;
  std::string row = fmt::format("  {}", label);
  for (const Argument& word : Argument{.text = text}.split(' ')) {
    const bool label_is_wide =
        rows.empty() && row.size() == label.size() + 2 && row.size() + 2 > column;
    if (label_is_wide || row.size() + 1 + word.text.size() > help_width) {
      rows += row + "\n";
      row.clear();
    }
    row.resize(std::max(row.size() + 1, column), ' ');
    row += word.text;
  }
  return rows + row + "\n";
}

std::string program_help() {
  std::string text =
      "kiln cooks meshes, fractures them and simulates them, with the same bits everywhere.\n\n"
      "Usage: kiln COMMAND [OPTIONS]\n\nCommands:\n";
  for (const CommandEntry& entry : CommandEntry::all())
    text += help_row(entry.name, Subcommand(entry).options().summary, command_column);
  text += "\nOptions:\n";
  text += help_row("--help", "Show this, or after a command, its options", command_column);
  text += help_row("--version", "Show the version", command_column);
  return text + help_example(
                    "kiln init shatter -o .\n"
                    "kiln cook meshes/arch.obj --fit 1 --center | kiln fracture --chunks 60 |\n"
                    "  kiln simulate shatter.yaml --asset subject=- -o run.h5\n"
                    "kiln render run.h5 -o run.png");
}

std::string command_help(const Subcommand& command) {
  const Options& options = command.options();
  std::string arguments;
  std::string named;
  for (const Option& option : options.declared()) {
    (option.kind == Option::Kind::positional ? arguments : named) +=
        help_row(help_label(option), option.help, option_column);
  }
  named += help_row("-h, --help", "Show this", option_column);
  if (!arguments.empty()) arguments = "Arguments:\n" + arguments + "\n";
  return fmt::format("{}\n\nUsage: {}\n\n{}Options:\n{}{}", options.summary, usage_line(command),
                     arguments, named, help_example(options.example));
}

std::string command_section(const Subcommand& command) {
  const Options& options = command.options();
  std::string text = fmt::format("## {}\n\n{}.\n\n`{}`\n\n| Argument | Meaning |\n|---|---|\n",
                                 command.name(), options.summary, usage_line(command));
  for (const Option& option : options.declared()) {
    const bool repeats = option.repeats && option.kind != Option::Kind::positional;
    text += fmt::format("| `{}` | {}{} |\n", escape_bars(help_label(option)),
                        escape_bars(option.help), repeats ? ". May be repeated" : "");
  }
  return text + fmt::format("\n```sh\n{}\n```\n", options.example);
}

std::string command_reference() {
  std::string contents = "| Command | What it does |\n|---|---|\n";
  std::string sections;
  for (const CommandEntry& entry : CommandEntry::all()) {
    const Subcommand command(entry);
    contents += fmt::format("| [`{0}`](#{0}) | {1} |\n", entry.name, command.options().summary);
    sections += "\n" + command_section(command);
  }
  return std::string(reference_introduction) + contents + sections;
}

}  // namespace kiln

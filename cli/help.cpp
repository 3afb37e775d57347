#include "cli/help.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"

namespace kiln {
namespace {

constexpr std::size_t help_width = 100;
constexpr std::size_t option_column = 26;
constexpr std::size_t command_column = 13;

/// A label, then text that starts at `column` and wraps under itself.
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

}  // namespace

std::string program_help() {
  std::string text =
      "kiln cooks meshes, fractures them and simulates them, with the same bits everywhere.\n\n"
      "Usage: kiln COMMAND [OPTIONS]\n\nCommands:\n";
  for (const CommandEntry& entry : CommandEntry::all()) {
    Options options;
    entry.make()->declare(options);
    text += help_row(entry.name, options.summary, command_column);
  }
  text += "\nOptions:\n";
  text += help_row("--help", "Show this, or after a command, its options", command_column);
  text += help_row("--version", "Show the version", command_column);
  return text + help_example(
                    "kiln cook cow.obj --fit 1 --center | kiln fracture --chunks 60 |\n"
                    "  kiln simulate configs/shatter.yaml --asset subject=- -o run.h5\n"
                    "kiln render run.h5 -o run.png");
}

std::string command_help(std::string_view command, const Options& options) {
  std::string usage = fmt::format("kiln {}", command);
  std::string arguments;
  std::string named;
  for (const Option& option : options.declared()) {
    const std::string label = help_label(option);
    const bool is_positional = option.kind == Option::Kind::positional;
    if (is_positional) usage += option.required ? " " + label : " [" + label + "]";
    (is_positional ? arguments : named) += help_row(label, option.help, option_column);
  }
  named += help_row("-h, --help", "Show this", option_column);
  return fmt::format("{}\n\nUsage: {} [OPTIONS]\n\nArguments:\n{}\nOptions:\n{}{}", options.summary,
                     usage, arguments, named, help_example(options.example));
}

}  // namespace kiln

#include "cli/command.h"
#include "cli/help_text.h"
#include "cli/outputs.h"

namespace kiln {
namespace {

class HelpCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Describe the commands, or one of them";
    options.example = "kiln help simulate\nkiln help --markdown -o commands.md";
    std::string names;
    for (const CommandEntry& entry : CommandEntry::all())
      names.append(names.empty() ? "" : "|").append(entry.name);
    options
        .custom("COMMAND", names, "The command to describe (default: list them all)",
                [this](const Argument& given) { entry_ = &find_command(given.text); })
        .kind = Option::Kind::positional;
    options.output(output_path_, "The file to write (default: standard output)");
    options.flag("--markdown", markdown_, "Write a reference page, with every option");
  }

  ExitCode run(Report& /*report*/) override {
    if (entry_ == nullptr) {
      write_text(output_path_, markdown_ ? command_reference() : program_help());
    } else {
      const Subcommand command(*entry_);
      write_text(output_path_, markdown_ ? command_section(command) : command_help(command));
    }
    return ExitCode::done;
  }

  const CommandEntry* entry_ = nullptr;
  std::string output_path_;
  bool markdown_ = false;
};

const CommandEntry help_entry("help", make_command<HelpCommand>);

}  // namespace
}  // namespace kiln

#include "cli/command.h"
#include "cli/completion_scripts.h"
#include "cli/outputs.h"

namespace kiln {
namespace {

class CompletionCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Print a script that completes kiln's commands and options in a shell";
    options.example = "source <(kiln completion bash)\nkiln completion fish -o kiln.fish";
    Option& shell = options.choice(
        "SHELL", script_,
        {{"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}},
        "bash, zsh or fish");
    shell.kind = Option::Kind::positional;
    shell.required = true;
    options.output(output_path_, "The file to write (default: standard output)");
  }

  ExitCode run(Report& /*report*/) override {
    write_text(output_path_, script_());
    return ExitCode::done;
  }

  std::string (*script_)() = nullptr;
  std::string output_path_;
};

const CommandEntry completion_entry("completion", make_command<CompletionCommand>);

}  // namespace
}  // namespace kiln

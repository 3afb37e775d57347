// A subcommand is one file: a class that declares its options and runs, and a line that adds it.
//
//   class InspectCommand final : public Command {
//     void declare(Options& options) override {
//       options.summary = "Summarise an asset or a recording";
//       options.example = "kiln inspect run.h5 --verify";
//       options.input("FILE", file_, "An asset or a recording");
//       options.flag("--verify", verify_, "Check every checksum");
//     }
//     ExitCode run(Report& report) override { ... }
//   };
//   const CommandEntry inspect_entry("inspect", make_command<InspectCommand>);
//
// Every subcommand also takes --force, --report and --threads, which are handled for it.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "cli/options.h"
#include "cli/output_kinds.h"
#include "cli/report.h"

namespace kiln {

enum class ExitCode {
  done = 0,
  check_failed = 1,
  bad_input = 2,
  invalid_episodes = 3,
  machine_failed = 4,
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Options& options) = 0;

  /// The report is written whatever code this returns, and not if it throws.
  virtual ExitCode run(Report& report) = 0;

  /// After parsing: where the value of --report leads.
  virtual std::string report_path(const std::string& given) const { return given; }

  /// refuse_other_kind(), unless --force was given.
  void guard_output(const std::string& path, OutputKind kind) const {
    if (!force) refuse_other_kind(path, kind);
  }

  bool force = false;
};

template <class T>
std::unique_ptr<Command> make_command() {
  return std::make_unique<T>();
}

/// Defining one at namespace scope adds a subcommand to the program.
struct CommandEntry {
  using Factory = std::unique_ptr<Command> (*)();

  CommandEntry(std::string_view command_name, Factory factory);

  /// Sorted by name.
  static const std::vector<CommandEntry>& all();

  std::string_view name;
  Factory make;
};

}  // namespace kiln

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace kiln {

/// A command with its options declared: its own, and those that all commands share.
/// Running, help, the reference page and completion all read this one declaration.
class Subcommand {
 public:
  explicit Subcommand(const CommandEntry& entry);
  /// The options point into this object.
  Subcommand(const Subcommand&) = delete;
  Subcommand& operator=(const Subcommand&) = delete;

  const std::string& name() const { return name_; }
  const Options& options() const { return options_; }

  /// `arguments` are those after its name.
  ExitCode run(const std::vector<std::string>& arguments);

 private:
  std::string name_;
  std::unique_ptr<Command> command_;
  Options options_;
  std::string report_path_;
  std::optional<int> threads_;
};

/// Throws InputError if there is no command of that name.
const CommandEntry& find_command(const std::string& name);

}  // namespace kiln

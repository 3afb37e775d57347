// What `replay` and `diff` share: their options, their report and their exit code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/verdict.h"
#include "io/file/file.h"
#include "io/text/junit.h"

namespace kiln {

class Gate {
 public:
  /// --tolerance and --junit.
  void declare(Options& options);
  const Tolerances& tolerances() const { return tolerances_; }

  /// Call it before the work, with every path that --junit must not replace.
  void open(const Command& command, const std::vector<std::string>& other_files);
  /// Keeps a verdict for the report, and prints it.
  void add(const Verdict& verdict);
  void add_error(const std::string& name, const Error& error);
  /// The report's top level describes the first run that differs, or else the first run.
  ExitCode finish(const std::string& command, Report& report);

 private:
  void read_tolerance(const Argument& given);

  Tolerances tolerances_;
  std::string junit_path_;
  std::optional<Output> junit_;
  std::vector<JunitCase> cases_;
  Json runs_ = Json::array();
  std::optional<Verdict> headline_;
};

}  // namespace kiln

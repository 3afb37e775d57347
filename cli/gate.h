// What `replay` and `diff` share: their options, and how they say what they found.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "io/file.h"
#include "io/junit.h"
#include "simulate/batch/difference.h"
#include "simulate/batch/recording.h"

namespace kiln {

/// One comparison of two runs.
struct Verdict {
  std::string name;
  Comparison comparison;
  OriginDifferences origins;
  std::vector<std::string> damage;
  double seconds = 0;

  /// Takes in what a recording found wrong with itself. Throws InputError if there is some, and
  /// yet no value differs.
  void add_damage_of(const Recording& recording);
};

class Gate {
 public:
  /// --tolerance and --junit.
  void declare(Options& options);
  const Tolerances& tolerances() const { return tolerances_; }

  /// Call it before the work, with every path that --junit must not replace.
  void open(const std::vector<std::string>& other_files);
  /// Prints it too.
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

// Cooking one file, which `kiln cook` does alone or many times side by side.
#pragma once

#include <string>
#include <vector>

#include "cli/report.h"
#include "cook/cook.h"
#include "io/file/file.h"

namespace kiln {

struct CookSettings {
  CookOptions options;
  bool strict = false;
  bool require_closed = false;
};

struct CookOutcome {
  std::vector<std::pair<std::string, Json>> values;  ///< The report's, by dotted path.
  std::vector<std::string> warnings;
  std::vector<std::string> failures;  ///< As messages. The asset is written only without any.
  std::string summary;
  std::vector<std::string> side_files;
};

/// Prints nothing, and may run on many threads at once.
CookOutcome cook_file(const Input& input, Output& output, const CookSettings& settings);

/// Throws InputError if the asset would replace the mesh, or be taken for one.
void check_cook_output(const std::string& input, const std::string& output);

/// Prints the warnings, the summary and the failures.
void tell_cook_outcome(const std::string& name, const CookOutcome& outcome, Report& report);

}  // namespace kiln

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "simulate/run/run.h"

namespace kiln {

struct IdentifiedController {
  ControllerIdentity identity;
  /// The files and folders that were hashed, other than an interpreter.
  std::vector<std::string> compared;
  /// The folders that were too large to hash.
  std::vector<std::string> passed_over;
};

/// Hashes a shell command, the files and folders that its words name, and the Python modules that
/// lie beside those and are imported. All become inputs. What it is redirected to and what looks
/// like a log are left out, since running it changes them; so are a folder's files that `is_output`
/// picks.
IdentifiedController identify_controller(const std::string& command,
                                         const std::function<bool(const std::string&)>& is_output);

}  // namespace kiln

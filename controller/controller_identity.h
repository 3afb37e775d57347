#pragma once

#include <string>

#include "simulate/run/run.h"

namespace kiln {

/// Hashes a shell command, and the files that its words name, which become inputs. What it is
/// redirected to and what looks like a log are left out, since running it changes them.
ControllerIdentity identify_controller(const std::string& command);

}  // namespace kiln

#pragma once

#include <string>
#include <string_view>

#include "cli/options.h"

namespace kiln {

/// The text of `kiln --help`.
std::string program_help();

/// The text of `kiln COMMAND --help`.
std::string command_help(std::string_view command, const Options& options);

}  // namespace kiln

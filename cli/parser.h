#pragma once

#include <string>
#include <vector>

#include "cli/options.h"

namespace kiln {

/// Hands `arguments`, those after the subcommand's name, to its options. Returns false if they ask
/// for help instead. Throws InputError on bad usage.
bool parse_arguments(const std::string& command, const Options& options,
                     const std::vector<std::string>& arguments);

}  // namespace kiln

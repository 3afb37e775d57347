// The commands' declarations, set out for people to read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cli/subcommand.h"

namespace kiln {

/// The text of `kiln --help`.
std::string program_help();

/// The text of `kiln COMMAND --help`.
std::string command_help(const Subcommand& command);

/// The page docs/commands.md.
std::string command_reference();

/// A command's section of that page.
std::string command_section(const Subcommand& command);

/// A label, then text that starts at `column` and wraps under itself.
std::string help_row(std::string_view label, const std::string& text, std::size_t column);

}  // namespace kiln

// Where a command's outputs go, and the checks that keep them off its inputs and each other.
#pragma once

#include <string>
#include <string_view>

#include "cli/options.h"

namespace kiln {

/// Writes to standard output, and throws if that fails.
void print_text(std::string_view text);

/// Writes a whole text file, or standard output for an empty path or "-".
void write_text(const std::string& path, std::string_view text);

/// Throws `cause` as an InputError if the value of -o names the file `input`.
void refuse_to_replace(const std::string& input, const std::string& output,
                       const std::string& cause);

/// After parsing: throws if two outputs share a place, or the report would replace an input.
/// `report_path` is empty when no report is asked for.
void check_outputs_are_apart(const Options& options, const std::string& report_path);

}  // namespace kiln

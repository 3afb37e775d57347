// An output replaces an earlier one of its kind, and no file that is plainly something else.
#pragma once

#include <cstdint>
#include <string>

namespace kiln {

enum class OutputKind : std::uint8_t { asset, recording, exported, picture, report, junit, schema };

/// Throws InputError unless `path` is absent, empty, or looks as kiln writes that kind of file. An
/// asset or a recording may also replace what has its extension and cannot be read.
void refuse_other_kind(const std::string& path, OutputKind kind);

/// Whether it is a recording, a journal, a report or another thing that is made from a run.
bool is_product_of_run(const std::string& path);

}  // namespace kiln

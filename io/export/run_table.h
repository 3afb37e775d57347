// A recording's numbers as CSV.
#pragma once

#include <cstdint>
#include <string>

#include "io/export/run_excerpt.h"
#include "io/file/file.h"

namespace kiln {

/// Whether a channel belongs to a cloth, a soft body or a set of particles.
bool is_of_deformable(const Channel& channel);

/// Writes one table: "episodes", or the channels that `part` names, such as "bodies" or
/// "contacts". Returns the number of rows. Throws InputError if `part` is no such table.
std::int64_t write_run_table(const RunExcerpt& run, const std::string& part, Output& output);

}  // namespace kiln

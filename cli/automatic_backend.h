// What `--backend auto` chooses.
#pragma once

#include "cli/run_setup.h"

namespace kiln {

/// Sets the backend, and the envs if a GPU has no room for the usual number. It takes a GPU that is
/// clearly faster in a short trial, and that gives the CPU's bits.
void choose_backend(const PreparedRun& run, std::int64_t episodes, RunOptions& options,
                    Report& report);

/// Notes in the user's cache whether this card, with this driver and kiln, gives the known hashes.
void remember_gpu(int device, bool has_passed);

}  // namespace kiln

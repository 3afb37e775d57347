#pragma once

#include <string>

#include "cli/options.h"
#include "simulate/run/shard.h"

namespace kiln {

/// Reads "I/N", or "auto" from the variables that a Slurm array, srun and mpirun set.
Shard read_shard(const Argument& given);

/// Replaces each {shard} with the shard's index.
std::string with_shard_index(std::string path, const Shard& shard);

}  // namespace kiln

#pragma once

#include "io/file/file.h"
#include "render/sequence.h"

namespace kiln {

/// Writes a sequence as a GIF that loops. `speed` is simulated seconds for each second of playing.
void write_gif(const Sequence& sequence, double speed, Output& output);

}  // namespace kiln

#pragma once

#include "io/file.h"
#include "io/render/film.h"

namespace kiln {

/// Writes a film as a GIF that loops. `speed` is simulated seconds for each second of playing.
void write_gif(const Film& film, double speed, Output& output);

}  // namespace kiln

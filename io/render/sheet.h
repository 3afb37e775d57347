#pragma once

#include "io/render/film.h"

namespace kiln {

/// All of a film's shots, in rows. Throws InputError if the sheet would be too large.
Image draw_sheet(const Film& film);

}  // namespace kiln

#pragma once

#include "render/sequence.h"

namespace kiln {

/// All of a sequence's frames, in rows. Throws InputError if the sheet would be too large.
Image draw_sheet(const Sequence& sequence);

}  // namespace kiln

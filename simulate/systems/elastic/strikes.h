// Deformables that load or strike fractured bodies: see engine/soft_impact.h.
#pragma once

#include "simulate/systems/elastic/step.h"

namespace kiln::elastic {

void clear_strikes(const View& w, std::int32_t env);
/// Call it before the island is stored.
void measure_strikes(const View& w, const Island& island);
/// Puts the step's touches on the chunks.
void load_chunks(const View& w, std::int32_t env);
/// Gives each deformable back the impulse that a blow's chunks did not take.
void refund_strikes(const View& w, std::int32_t env);

}  // namespace kiln::elastic

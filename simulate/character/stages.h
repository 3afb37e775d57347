#pragma once

#include "simulate/stages.h"

namespace kiln {

/// Loads dynamic bodies with the characters' weight and pushes. It comes with the events.
void push_from_characters(Executor& run);
/// Before the solver: leaves each character only the velocity of its ground.
void hold_characters(Executor& run);
/// After all other bodies have moved.
void move_characters(Executor& run);

}  // namespace kiln

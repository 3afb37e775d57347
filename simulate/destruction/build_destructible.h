#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

/// From a fractured asset and a body's keys to its chunks, bonds and material. Call it once the
/// body's columns are placed.
void build_destructible(EpisodeDraft& draft, const BodyPlan& body);

}  // namespace kiln

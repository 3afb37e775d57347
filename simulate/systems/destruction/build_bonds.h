// From a fractured asset and a body's keys to its bonds and pins.
#pragma once

#include <span>

#include "simulate/scene/plan.h"
#include "simulate/systems/destruction/params.h"

namespace kiln::destruction {

/// How many pins to reserve: exactly those needed if no random key of the body moves them, and
/// otherwise one for each chunk.
std::int32_t count_pins(const Planner& planner, const BodyPlan& body);

/// The asset's bonds, and then the pins. Call it once the body's chunks are placed.
void build_bonds(const EpisodeDraft& draft, const BodyPlan& body, std::span<BondParams> bonds);

}  // namespace kiln::destruction

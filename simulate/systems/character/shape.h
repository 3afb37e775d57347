// From a character's keys to its collider.
#pragma once

#include <fmt/core.h>

#include "core/elementary.h"
#include "simulate/geometry/shape.h"
#include "simulate/schema/entry.h"
#include "simulate/systems/character/keys.h"

namespace kiln::character {

/// In the order of the words of CharacterKeys::shape.
enum class CharacterShape : std::uint8_t { capsule, box };

inline Shape character_shape(const SampledEntry& character) {
  const auto& keys = keys_of<CharacterKeys>();
  const float radius = character.single(keys.radius);
  const float half = character.single(keys.height) / 2;
  if (character.option<CharacterShape>(keys.shape) == CharacterShape::box) {
    return {.type = ShapeType::box, .size = {radius, radius, half}};
  }
  if (half < radius) {
    throw InputError(character.where(keys.height),
                     fmt::format("a capsule of radius {:g} cannot be {:g} high", radius, 2 * half),
                     "the height includes both caps, so make it at least twice the radius");
  }
  if (half == radius) return {.type = ShapeType::sphere, .margin = radius};
  return {.type = ShapeType::capsule, .size = {0, 0, half - radius}, .margin = radius};
}

inline Quatf character_orientation(const SampledEntry& character) {
  const double half_turn = character[keys_of<CharacterKeys>().heading] / 2;
  return to_float(Quatd{0, 0, sin(half_turn), cos(half_turn)});
}

}  // namespace kiln::character

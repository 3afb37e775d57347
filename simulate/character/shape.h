// From a character's keys to its collider.
#pragma once

#include <fmt/core.h>

#include "core/elementary.h"
#include "simulate/character/keys.h"
#include "simulate/collide/shape.h"
#include "simulate/scene/entry.h"

namespace kiln {

/// In the order of the words of CharacterKeys::shape.
enum class CharacterShape : std::uint8_t { capsule, box };

inline Shape character_shape(const Drawn& character) {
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

inline Quatf character_orientation(const Drawn& character) {
  const double half_turn = character[keys_of<CharacterKeys>().heading] / 2;
  return to_float(Quatd{0, 0, sin(half_turn), cos(half_turn)});
}

}  // namespace kiln

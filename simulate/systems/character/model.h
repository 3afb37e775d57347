#pragma once

#include <string>
#include <vector>

#include "simulate/systems/character/params.h"

namespace kiln::character {

struct CharacterModel {
  std::vector<std::string> names;
  std::int32_t waypoint_count = 0;
};

struct CharacterEpisodeParams {
  std::vector<CharacterParams> all;
  std::vector<Vec3d> waypoints;
};

auto& model_of(auto& model) { return model.systems.template get<CharacterModel>(); }
auto& params_of(auto& params) { return params.systems.template get<CharacterEpisodeParams>(); }

}  // namespace kiln::character

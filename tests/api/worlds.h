#pragma once

#include <kiln/kiln.h>

#include <string>
#include <vector>

namespace kiln::api {

inline std::vector<BodyState> states_of(const Scene& scene, World& world) {
  std::vector<BodyState> states(scene.body_names().size() * world.envs());
  world.read_bodies(states);
  return states;
}

/// In env 0.
inline BodyState state_of(const Scene& scene, World& world, std::string_view body) {
  return states_of(scene, world)[scene.body_index(body)];
}

/// The message of the Error that `call` throws.
template <class Call>
std::string failure_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace kiln::api

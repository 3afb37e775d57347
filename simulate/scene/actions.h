// A scene's `actions:` and `control:`, with each input found.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/span.h"
#include "simulate/scene/scene.h"

namespace kiln {

/// In the order of the words of ActionKeys::type.
enum class ActionType : std::uint8_t { controller, file, keyframes, uniform, normal };

struct Action {
  std::string name;
  Location where;
  ActionType type = ActionType::controller;
  std::vector<std::int32_t> slots;  ///< In Model::inputs, one for each of its numbers.
  std::vector<std::string> paths;   ///< The path of each of those inputs.
  std::string units;
  std::int64_t decimation = 1;
  bool is_limited = false;
  std::array<double, 2> limits{-3e38, 3e38};
  std::int32_t first_held = 0;     ///< Among the numbers of all actions.
  std::int32_t first_decided = 0;  ///< In a decision, if it is decided outside.

  std::array<double, 2> distribution{};
  std::vector<double> keyframes;  ///< Rows of a time and its values.
  std::size_t keyframe_columns = 0;
  bool interpolates = true;
  LocatedName file;
  std::string dataset;
  std::vector<std::string> columns;

  std::int32_t width() const { return static_cast<std::int32_t>(slots.size()); }
  /// Whether the scene alone does not give it, so that a recording has to keep it.
  bool is_decided_outside() const { return type <= ActionType::file; }
};

/// A decision is a row of floats: the numbers of each action that is decided outside, a reward, and
/// 1 if the episode is to end. An episode has one every `decimation` steps, and one at its end.
struct Controls {
  std::uint64_t seed = 0;
  double dt = 0;
  std::int64_t decimation = 1;
  std::vector<Action> actions;
  std::int32_t held_count = 0;
  bool has_controller = false;
  std::vector<LocatedName> observe;         ///< Empty stands for all that the sensors read.
  std::vector<std::string> decision_names;  ///< Empty if nothing is decided outside.

  bool is_empty() const { return actions.empty() && !has_controller; }
  bool has_decisions() const { return !decision_names.empty(); }
  std::size_t reward_column() const { return decision_names.size() - 2; }
  std::size_t done_column() const { return decision_names.size() - 1; }
};

}  // namespace kiln

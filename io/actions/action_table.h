// The rows of an action that comes from a file.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/file/file.h"
#include "simulate/scene/actions.h"

namespace kiln {

class ActionTable {
 public:
  virtual ~ActionTable() = default;

  /// The numbers for the decision at that step. Empty if the action holds what it has.
  virtual std::span<const float> row(std::int64_t episode, std::int64_t step) = 0;
  /// The episode asks for no more.
  virtual void forget(std::int64_t /*episode*/) {}
  /// The files besides its own that hold its rows.
  virtual std::vector<std::string> linked_files() const { return {}; }
};

/// What a file has to serve.
struct ActionDemand {
  const Action& action;
  double dt = 0;
  std::int64_t steps = 0;
  std::int64_t first_episode = 0;
  std::int64_t end_episode = 0;
  std::vector<std::string>& warnings;
  std::span<const Action> scene_actions = {};  ///< Others may read other columns of the file.

  /// The most that an episode takes.
  std::int64_t decisions() const { return (steps + action.decimation - 1) / action.decimation; }
  /// Puts the action's name before the text.
  void warn(const std::string& text) const;
  /// Warns if the last of so many rows, one for each decision, has to be held.
  void check_row_count(std::int64_t rows) const;
};

/// Recognises the format by the content. Throws InputError for a file that does not fit.
std::unique_ptr<ActionTable> open_action_table(const std::string& path, const ActionDemand& demand);

std::unique_ptr<ActionTable> read_csv_actions(const Input& input, const ActionDemand& demand);
std::unique_ptr<ActionTable> open_hdf5_actions(const Input& input, const ActionDemand& demand);

}  // namespace kiln

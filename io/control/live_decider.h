#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/control/action_table.h"
#include "io/control/controller.h"

namespace kiln {

/// Where an action's file lies.
std::string action_file_path(const Scene& scene, const Action& action);

/// Decides by a scene's action files and its controller.
class LiveDecider final : public Decider {
 public:
  /// Opens the files for the header's episodes, and starts the controller if there is a command.
  /// The plan must outlive it.
  LiveDecider(const Scene& scene, const RunPlan& plan, const RunHeader& header,
              const ControllerOptions& options, std::vector<std::string>& warnings);

  /// Whether an episode may go on from a checkpoint, with a controller that missed its start.
  bool can_join_midway() const { return !controller_ || controller_->is_stateless(); }

  void decide(std::span<Question* const> questions, const std::atomic<bool>& stop) override;

  /// Lets the controller end. Says what was wrong with how it did, if anything.
  std::optional<std::string> finish() { return controller_ ? controller_->finish() : std::nullopt; }

 private:
  struct ActionFile {
    const Action& action;
    std::unique_ptr<ActionTable> table;
  };

  std::vector<ActionFile> files_;
  std::optional<Controller> controller_;
};

}  // namespace kiln

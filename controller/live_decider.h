#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controller/controller.h"
#include "io/actions/action_table.h"

namespace kiln {

/// Decides by a scene's action files and its controller.
class LiveDecider final : public Decider {
 public:
  /// Opens the files for the header's episodes. The plan must outlive it.
  LiveDecider(const Scene& scene, const RunPlan& plan, const RunHeader& header,
              std::vector<std::string>& warnings);

  const std::vector<ActionFileIdentity>& file_identities() const { return identities_; }

  /// Does nothing without a command.
  void start_controller(const ControllerOptions& options);

  /// Whether an episode may go on from a checkpoint, with a controller that missed its start.
  bool can_join_midway() const { return !controller_ || controller_->is_stateless(); }

  void decide(std::span<DecisionRequest* const> requests, const std::atomic<bool>& stop) override;

  /// Lets the controller end. Says what was wrong with how it did, if anything.
  std::optional<std::string> finish() { return controller_ ? controller_->finish() : std::nullopt; }

 private:
  struct ActionFile {
    const Action& action;
    std::unique_ptr<ActionTable> table;
  };

  const RunPlan& plan_;
  std::vector<ActionFile> files_;
  std::vector<ActionFileIdentity> identities_;
  std::optional<Controller> controller_;
};

}  // namespace kiln

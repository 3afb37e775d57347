#include "controller/live_decider.h"

#include <algorithm>

#include "core/hash.h"
#include "io/scene/scene_assets.h"

namespace kiln {

LiveDecider::LiveDecider(const Scene& scene, const RunPlan& plan, const RunHeader& header,
                         std::vector<std::string>& warnings)
    : plan_(plan) {
  const std::string folder = scene.file.substr(0, scene.file.rfind('/') + 1);
  for (const Action& action : plan.physics.controls.actions) {
    if (action.type != ActionType::file) continue;
    const ActionDemand demand{action,
                              scene.dt,
                              scene.steps,
                              header.first_episode,
                              header.first_episode + header.episode_count,
                              warnings,
                              plan.physics.controls.actions};
    const std::string path = in_folder(folder, action.file.text);
    files_.push_back({action, open_action_table(path, demand)});
    std::uint64_t hash = hash_regular_file(path).value_or(0);
    for (const std::string& linked : files_.back().table->linked_files())
      hash = hash_bytes(&hash, sizeof hash, hash_regular_file(linked).value_or(0));
    identities_.push_back({action.name, hash});
  }
}

void LiveDecider::start_controller(const ControllerOptions& options) {
  if (!options.command.empty()) controller_.emplace(plan_, options);
}

void LiveDecider::decide(std::span<DecisionRequest* const> requests,
                         const std::atomic<bool>& stop) {
  if (controller_) controller_->decide(requests, stop);
  for (DecisionRequest* request : requests) {
    for (const auto& [action, table] : files_) {
      if (request->is_last()) break;
      std::ranges::copy(table->row(request->episode, request->step),
                        request->decision.begin() + action.first_decided);
    }
    if (files_.empty() || !request->is_last()) continue;
    for (const ActionFile& file : files_) file.table->forget(request->episode);
  }
}

}  // namespace kiln

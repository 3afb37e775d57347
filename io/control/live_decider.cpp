#include "io/control/live_decider.h"

#include <algorithm>

#include "io/scene_assets.h"

namespace kiln {

std::string action_file_path(const Scene& scene, const Action& action) {
  return in_folder(scene.file.substr(0, scene.file.rfind('/') + 1), action.file.text);
}

LiveDecider::LiveDecider(const Scene& scene, const RunPlan& plan, const RunHeader& header,
                         const ControllerOptions& options, std::vector<std::string>& warnings) {
  for (const Action& action : plan.physics.controls.actions) {
    if (action.type != ActionType::file) continue;
    const ActionDemand demand{action,
                              scene.dt,
                              scene.steps,
                              header.first_episode,
                              header.first_episode + header.episode_count,
                              warnings};
    files_.push_back({action, open_action_table(action_file_path(scene, action), demand)});
  }
  if (!options.command.empty()) controller_.emplace(plan, options);
}

void LiveDecider::decide(std::span<Question* const> questions, const std::atomic<bool>& stop) {
  if (controller_) controller_->decide(questions, stop);
  for (Question* question : questions) {
    for (const auto& [action, table] : files_) {
      if (question->is_last()) {
        table->forget(question->episode);
      } else {
        std::ranges::copy(table->row(question->episode, question->step),
                          question->decision.begin() + action.first_decided);
      }
    }
  }
}

}  // namespace kiln

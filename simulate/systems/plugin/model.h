// The joints, rules and damage programs of plug-ins: where each lies, and what an episode made.
#pragma once

#include <kiln/plugin.h>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/span.h"

namespace kiln::plugin {

struct PluginModel {
  struct JointUse {
    std::int32_t joint;  ///< Its index among all the model's joints.
    Range memory;
  };
  struct RuleUse {
    std::vector<bool> names;  ///< For each body column, whether the rule names it.
    Range memory;
  };

  std::vector<JointUse> joints;
  std::vector<RuleUse> rules;
  std::vector<Range> program_memories;
  std::int32_t memory = 0;
};

/// One episode's plug-in objects, in the order of PluginModel's lists.
struct PluginEpisodeParams {
  std::vector<std::shared_ptr<const api::Joint>> joints;
  std::vector<std::shared_ptr<const api::ContactRule>> rules;
  std::vector<std::shared_ptr<const api::DamageProgram>> programs;
};

auto& model_of(auto& model) { return model.systems.template get<PluginModel>(); }
auto& params_of(auto& params) { return params.systems.template get<PluginEpisodeParams>(); }

}  // namespace kiln::plugin

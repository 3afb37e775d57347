// The joints, rules and damage programs of plug-ins: where each lies, and what an episode made.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/span.h"

namespace kiln {

namespace api {
class Joint;
class ContactRule;
class DamageProgram;
}  // namespace api

struct PluginModel {
  struct JointUse {
    std::int32_t joint;  ///< Among all the model's.
    Range memory;
  };
  struct RuleUse {
    std::vector<bool> names;  ///< For each column.
    Range memory;
  };

  bool is_used = false;  ///< Shapes count too.
  std::vector<JointUse> joints;
  std::vector<RuleUse> rules;
  std::vector<Range> program_memories;
  std::int32_t memory = 0;
};

/// In the order of the model's lists.
struct PluginDraws {
  std::vector<std::shared_ptr<const api::Joint>> joints;
  std::vector<std::shared_ptr<const api::ContactRule>> rules;
  std::vector<std::shared_ptr<const api::DamageProgram>> programs;
};

struct Model;

/// What stages reach through Arrays::plugins. It is in the host's memory.
struct PluginHost {
  const Model& model;
  std::vector<PluginDraws> envs;
};

}  // namespace kiln

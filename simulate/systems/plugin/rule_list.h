#pragma once

#include <span>

#include "simulate/engine/probe.h"
#include "simulate/systems/plugin/env_plugins.h"

namespace kiln::plugin {

/// Shows a contact between two colliders to each rule that names the body of either. Its normal is
/// from A to B. Unless `remembers`, each rule gets a copy of its memory, and threads may share it.
void consult_rules(const EnvPlugins& plugins, std::int32_t collider_a, std::int32_t collider_b,
                   api::Contact& contact, bool remembers);

/// As ProbeFilter::keeps().
bool rules_keep(const EnvPlugins& plugins, std::int32_t owner, const ProbeHit& touch,
                float& static_friction, float& dynamic_friction);

}  // namespace kiln::plugin

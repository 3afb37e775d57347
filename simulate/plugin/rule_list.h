#pragma once

#include <span>

#include "simulate/plugin/env_plugins.h"

namespace kiln {

/// Shows a contact between two colliders to each rule that names the body of either. Its normal is
/// from A to B. Unless `remembers`, each rule gets a copy of its memory, and threads may share it.
void consult_rules(const EnvPlugins& plugins, std::int32_t collider_a, std::int32_t collider_b,
                   api::Contact& contact, bool remembers);

}  // namespace kiln

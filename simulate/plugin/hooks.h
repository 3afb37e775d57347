// The stages that call plug-ins. They exist only on the host, where such scenes always run.
#pragma once

#include "simulate/collide/custom_geometry.h"
#include "simulate/stages.h"

namespace kiln {

enum class RobotPhase : std::uint8_t;

/// Between updating contacts and colouring them.
void apply_contact_rules(Executor& run);

void solve_plugin_joints(Executor& run, Pass pass, bool ends_substep);
/// A robot takes its warm start anew in each sub-step.
void warm_start_plugin_links(Executor& run, RobotPhase phase);
void finish_plugin_joints(Executor& run);

/// Straight after the damage that kiln has built in.
void run_damage_programs(Executor& run);

}  // namespace kiln

// The stages that call plug-ins. They exist only on the host.
#pragma once

#include "simulate/systems/plugin/arrays.h"

namespace kiln::plugin {

using Executor = HostExecutor<View>;

void run_phase(Executor& run, const PhaseCall& call, const Stages& stages);

void apply_contact_rules(Executor& run);
void solve_plugin_joints(Executor& run, Pass pass, bool ends_substep);
/// A robot takes its warm start anew in each sub-step.
void warm_start_plugin_links(Executor& run, bool repeats);
/// Their part in a phase of `auto`.
void exchange_given_joints(Executor& run, Phase phase);
void finish_plugin_joints(Executor& run);

}  // namespace kiln::plugin

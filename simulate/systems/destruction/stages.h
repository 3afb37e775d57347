#pragma once

#include "simulate/engine/active_set.h"
#include "simulate/systems/destruction/arrays.h"

namespace kiln::destruction {

using Executor = ExecutorOf<View>;

inline Items all_destructibles(const Executor& run) {
  return in_each_env(run, run.sizes().assemblies);
}

void expire_debris(Executor& run);
void load_chunks(Executor& run);
/// Runs plug-ins' damage programs. It exists only on the host, where scenes with plug-ins run.
void run_damage_programs(Executor& run);

/// Takes back the impulse that islands could not bear. Each island that broke must have lowered its
/// entry in Arrays::kept_fractions.
void roll_back_impacts(Executor& run);

}  // namespace kiln::destruction

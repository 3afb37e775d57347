#include "simulate/engine/phase.h"
#include "simulate/engine/module.h"

namespace kiln {

void Stages::call_systems(const PhaseCall& call) const {
  for (Module* system : systems) system->run(*this, call);
}

void Stages::call(Module& module, const PhaseCall& call) const { module.run(*this, call); }

}  // namespace kiln

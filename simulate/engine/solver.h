// What any solver of rigid bodies does for a world.
//
// In Phase::solve it takes a constraint set:
// - the bodies' velocities, inverse masses and external forces, in Motions;
// - the manifolds in Contacts whose edge has points and an awake body;
// - the rows of systems, which it calls for each pass, from Phase::begin_substep on.
// It leaves the bodies' velocities and delta poses in Motions, and a warm start in each Contact.
// Its rows are its own: others see only Contacts::contact_impulses and Contacts::residuals.
#pragma once

#include "simulate/engine/module.h"

#include <memory>

namespace kiln {

struct Solver {
  /// The clock of a step, which systems follow too.
  StepSettings (*settings)(const Model& model);
  std::unique_ptr<Module> (*make_module)(const Model& model);
};

}  // namespace kiln

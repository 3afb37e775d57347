// For stages that take states from a program.
#pragma once

#include "simulate/engine/bodies.h"

namespace kiln {

/// Wakes every body of an env, since any may have rested on one that a program moved.
KILN_INLINE void wake_env(const Bodies& w, std::int32_t env) {
  for (std::int32_t column = 0; column < w.sizes.bodies; ++column) {
    Body& body = w.bodies[env * w.sizes.bodies + column];
    wake_body(body);
    body.rest_time = 0;
  }
}

KILN_HOST_DEVICE inline void forget_refusal(const Envs& w, std::int32_t /*item*/) {
  w.counters[Counter::refused] = no_fault;
}

}  // namespace kiln

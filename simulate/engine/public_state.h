#pragma once

#include "simulate/engine/body.h"
#include "simulate/geometry/public_values.h"

namespace kiln {

inline api::BodyState to_public(const ColumnState& state) {
  return {to_public(state.pose), to_public(state.velocity), to_public(state.angular_velocity)};
}

}  // namespace kiln

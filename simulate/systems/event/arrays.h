#pragma once

#include "simulate/systems/event/params.h"
#include "simulate/systems/joints/arrays.h"

namespace kiln::event {

struct Arrays {
  std::int32_t event_count;  ///< In each env.

  Sampled<EventParams> events;  ///< [envs, events], in the order in which they act.

  void list(const Sizes& /*n*/, ArrayList& list) { list.add(events, event_count); }
};

struct View : Join<Contacts, joints::Arrays, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

}  // namespace kiln::event

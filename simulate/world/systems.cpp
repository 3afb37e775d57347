#include <array>

#include "simulate/scene/system.h"

namespace kiln {

// A test builds this file again with a list of its own.
#ifndef KILN_SYSTEMS
#define KILN_SYSTEMS "simulate/world/systems.inc"
#endif

#define KILN_SYSTEM(name) \
  namespace name {        \
  const System& system(); \
  }
#include KILN_SYSTEMS
#undef KILN_SYSTEM

std::span<const System* const> all_systems() {
  static const std::array systems{
#define KILN_SYSTEM(name) &name::system(),
#include KILN_SYSTEMS  // NOLINT(readability-duplicate-include)
#undef KILN_SYSTEM
  };
  return systems;
}

}  // namespace kiln

#pragma once

#include <string>
#include <utility>

#include "core/error.h"

namespace kiln {

/// A failure after which the CPU can still do the work.
class GpuError : public MachineError {
 public:
  GpuError(std::string why, bool is_memory_short)
      : MachineError({}, std::move(why),
                     is_memory_short ? "lower --envs, or run with --backend cpu"
                                     : "run with --backend cpu, and try 'kiln selftest'"),
        lacks_memory(is_memory_short) {}

  bool lacks_memory;
};

}  // namespace kiln

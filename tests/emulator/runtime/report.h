#pragma once

#include <cstdint>
#include <string>

#include "tests/emulator/runtime/kernels.h"

namespace kiln::emulator {

struct CopyCounts {
  std::uint64_t copies = 0, bytes = 0;
};

struct CallCounts {
  std::uint64_t graph_launches = 0, graphs_instantiated = 0;
  std::uint64_t waits = 0;
  std::uint64_t allocations = 0;
  CopyCounts uploads, downloads, device_copies;
};

/// Writes the counts as JSON.
void write_report(const std::string& path, const CallCounts& counts, const Kernels& kernels,
                  const Memory& memory);

}  // namespace kiln::emulator

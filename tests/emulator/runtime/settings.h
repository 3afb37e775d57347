// What the KILN_EMULATOR_* variables of the environment ask for.
#pragma once

#include <cstdint>
#include <string>

#include "tests/emulator/machine/grid.h"

namespace kiln::emulator {

struct Settings {
  std::string ptx_folder;
  std::string report_file;  ///< Empty for none.
  std::uint64_t memory_bytes = 0;
  bool runs_kernels = true;
  Response to_races = Response::fail;
  Response to_poison = Response::report;
};

Settings read_settings();

}  // namespace kiln::emulator

// `kiln selftest --bench`: times whole runs on a GPU and on 1, 2, 4... threads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/report.h"

namespace kiln {

struct BenchmarkOptions {
  std::vector<std::string> names;  ///< Empty for all.
  bool on_cpu = true;
  std::optional<int> gpu;
  double seconds = 400;  ///< For all runs together. Those that would take longer are left out.
};

/// Throws InputError for a name that no benchmark has.
void require_benchmarks(const std::vector<std::string>& names);

/// Prints a table, and returns how many benchmarks gave more than one hash.
int run_benchmarks(const BenchmarkOptions& options, Report& report);

}  // namespace kiln

// The kernels that the program registered as it started, and the PTX files that hold them.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "tests/emulator/machine/grid.h"
#include "tests/emulator/ptx/module.h"

namespace kiln::emulator {

struct Kernel {
  std::string name;
  Module* module = nullptr;
  Signature signature;
  const Function* function = nullptr;
  std::uint64_t launches = 0;
  LaunchCounts counts;
  double seconds = 0;

  const Function& decoded() {
    if (function == nullptr) function = &module->function(name);
    return *function;
  }
};

class Kernels {
 public:
  Kernels(std::string folder, Memory& memory) : folder_(std::move(folder)), memory_(memory) {}

  void add(const void* host_function, const char* name) { kernels_[host_function].name = name; }

  /// With its module and signature. Null if none was registered at this address.
  Kernel* find(const void* host_function);

  /// The architecture that the PTX was made for, such as 90.
  int target();

  const std::map<const void*, Kernel>& all() const { return kernels_; }

 private:
  void read_modules();

  std::string folder_;
  Memory& memory_;
  std::deque<Module> modules_;
  std::map<const void*, Kernel> kernels_;
};

}  // namespace kiln::emulator

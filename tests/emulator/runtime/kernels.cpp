#include "tests/emulator/runtime/kernels.h"

#include <glob.h>

#include "tests/emulator/machine/failure.h"

namespace kiln::emulator {

void Kernels::read_modules() {
  glob_t files{};
  if (glob((folder_ + "/*.ptx").c_str(), 0, nullptr, &files) != 0) {
    fail("{} holds no PTX; set KILN_EMULATOR_PTX to the build's cuda folder", folder_);
  }
  for (const char* path : std::span(files.gl_pathv, files.gl_pathc)) {
    modules_.emplace_back(path, memory_);
  }
  globfree(&files);
}

Kernel* Kernels::find(const void* host_function) {
  const auto found = kernels_.find(host_function);
  if (found == kernels_.end()) return nullptr;
  Kernel& kernel = found->second;
  if (kernel.module != nullptr) return &kernel;
  if (modules_.empty()) read_modules();
  for (Module& module : modules_) {
    if (!module.defines(kernel.name)) continue;
    kernel.module = &module;
    kernel.signature = module.signature(kernel.name);
    return &kernel;
  }
  fail("no PTX in {} holds the kernel {}", folder_, readable_name(kernel.name));
}

int Kernels::target() {
  if (kernels_.empty()) fail("the program has no kernel");
  return find(kernels_.begin()->first)->module->target();
}

}  // namespace kiln::emulator

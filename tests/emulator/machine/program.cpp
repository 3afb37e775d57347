#include "tests/emulator/machine/program.h"

#include <cxxabi.h>

#include <cstdlib>

namespace kiln::emulator {

std::string readable_name(std::string_view mangled) {
  std::string name(mangled);
  char* demangled = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  if (demangled == nullptr) return name;
  name = demangled;
  std::free(demangled);
  for (const std::string_view noise : {"(anonymous namespace)::", "kiln::", "void "}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;) {
      name.erase(at, noise.size());
    }
  }
  int depth = 0;
  for (std::size_t at = name.rfind(')'); at < name.size(); --at) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace kiln::emulator

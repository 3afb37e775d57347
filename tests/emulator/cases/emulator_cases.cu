// Usage: emulated_cases NAME. One unit, since nvcc takes long to start.
#include "tests/emulator/cases/correct_kernels.cuh"
#include "tests/emulator/cases/planted_bugs.cuh"
#include "tests/emulator/cases/runtime_uses.cuh"

int main(int count, char** arguments) {
  using namespace kiln::emulator;
  Cases cases = planted_bugs();
  cases.merge(correct_kernels());
  cases.merge(runtime_uses());
  if (count != 2 || !cases.contains(arguments[1])) return 2;
  for (const int number : cases[arguments[1]]()) std::printf("%d\n", number);
}

#include "io/file/memory_shortage.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstddef>

namespace kiln {

bool failed_for_lack_of_memory() noexcept {
  if (errno != ENOMEM) return false;
  constexpr std::size_t ample = std::size_t{64} << 20;
  void* trial = mmap(nullptr, ample, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED) return true;
  munmap(trial, ample);
  return false;
}

}  // namespace kiln

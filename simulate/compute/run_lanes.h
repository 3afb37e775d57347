// Include this only from the file that instantiates one width. The 8-lane file is built for AVX2,
// and none of its code may be shared with other files.
#pragma once

#include <type_traits>

#include "core/lanes.h"
#include "simulate/compute/host_executor.h"

namespace kiln {

template <int Width, class Kernel, class Data>
__attribute__((flatten)) void run_lanes(const void* kernel, const void* data, std::int32_t first,
                                        std::int32_t end) {
  using F = std::conditional_t<Width == 1, float, Floats<Width>>;
  for (std::int32_t item = first; item < end; item += Width) {
    static_cast<const Kernel*>(kernel)->template run<F>(*static_cast<const Data*>(data), item);
  }
}

/// For a `wide_kernels.h`, which the build compiles once for each KILN_LANES.
#define KILN_WIDE_KERNEL(Data, Kernel)                                                      \
  template void run_lanes<KILN_LANES, Kernel, Data>(const void*, const void*, std::int32_t, \
                                                    std::int32_t)

}  // namespace kiln

// The primitives of host_executor.h, as CUDA launches on the default stream.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <string>

#include "core/error.h"
#include "core/span.h"
#include "simulate/backend/items.h"

namespace kiln {

inline void check_cuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  throw MachineError({}, std::string("CUDA failed: ") + cudaGetErrorString(status),
                     "run with --backend cpu");
}

/// Counts stay on the device, so a grid of fixed size strides over the items.
template <class Data, class Kernel>
__global__ void stride_over_items(const __grid_constant__ Data data, Items items, Kernel kernel) {
  const std::int32_t end = items.end(data.counters.data);
  const auto thread = static_cast<std::int32_t>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto threads = static_cast<std::int32_t>(gridDim.x * blockDim.x);
  for (std::int32_t item = items.first(data.counters.data) + thread; item < end; item += threads) {
    kernel.template run<float>(data, item);
  }
}

/// Gives a function with at most one argument the form of a wide kernel.
template <auto Kernel, class... Arguments>
struct BoundKernel {
  template <class F, class Data>
  __device__ void run(const Data& data, std::int32_t item) const {
    Kernel(data, item);
  }
};
template <auto Kernel, class Argument>
struct BoundKernel<Kernel, Argument> {
  Argument argument;

  template <class F, class Data>
  __device__ void run(const Data& data, std::int32_t item) const {
    Kernel(data, item, argument);
  }
};

template <class Data>
class CudaExecutor {
 public:
  explicit CudaExecutor(const Data& data) : data_(data) {}

  const Data& data() const { return data_; }

  template <auto Kernel, class... Arguments>
  void for_each(Items items, Cost /*cost*/, Arguments... arguments) {
    for_each_wide(items, BoundKernel<Kernel, Arguments...>{arguments...});
  }
  template <auto Kernel, class... Arguments>
  void once(Arguments... arguments) {
    for_each<Kernel>(Items::fixed(1), Cost::huge, arguments...);
  }
  template <class Kernel>
  void for_each_wide(Items items, const Kernel& kernel) {
    constexpr int blocks = 1024;
    constexpr int block_threads = 128;
    stride_over_items<<<blocks, block_threads>>>(data_, items, kernel);
    check_cuda(cudaGetLastError());
  }

  void sort(Span<std::uint64_t> keys);

  std::int32_t read(std::int32_t counter) const {
    std::int32_t value = 0;
    check_cuda(
        cudaMemcpy(&value, data_.counters.data + counter, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }
  template <class Stages>
  void when(std::int32_t counter, Stages stages) {
    if (read(counter) != 0) stages();
  }
  template <class Stages>
  void repeat_while(std::int32_t counter, Stages stages) {
    while (read(counter) != 0) stages();
  }

 private:
  const Data& data_;
};

}  // namespace kiln

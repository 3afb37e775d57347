// The primitives of host_executor.h, as CUDA launches. Only nvcc reads this.
#pragma once

#include <cstdint>

#include "simulate/backend/cuda_device.h"
#include "simulate/backend/executor.h"

namespace kiln {

/// Counts stay on the device, so a grid of any size strides over the items.
template <class Data, class Kernel>
__global__ void __launch_bounds__(CudaDevice::block_threads, 1)
    stride_over_items(const __grid_constant__ Data data, Items items, Kernel kernel) {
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
  static_assert(sizeof...(Arguments) == 0);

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
  using Target = CudaDevice;

  CudaExecutor(CudaDevice& device, const Data& data, const ExecutorOptions& options)
      : device_(device), data_(data), options_(options) {}

  Outline<Data> data() const { return {data_.sizes, data_.settings}; }

  template <auto Kernel, class... Arguments>
  void for_each(Items items, Cost cost, Arguments... arguments) {
    launch(items, cost, BoundKernel<Kernel, Arguments...>{arguments...});
  }
  template <auto Kernel, class... Arguments>
  void once(Arguments... arguments) {
    for_each<Kernel>(Items::fixed(1), Cost::huge, arguments...);
  }
  template <class Kernel>
  void for_each_wide(Items items, const Kernel& kernel, Cost cost = Cost::light) {
    launch(items, cost, kernel);
  }
  template <class Kernel>
  void for_each_narrow(Items items, const Kernel& kernel) {
    launch(items, Cost::heavy, kernel);
  }
  template <class Kernel>
  void for_each_wide_in_parts(std::int32_t first_counter, std::int32_t parts,
                              const Kernel& kernel) {
    for_each_wide(Items::between(first_counter, first_counter + parts), kernel);
  }

  void sort(Span<std::uint64_t> Data::* keys) { device_.sort(data_.*keys); }

  void when(std::int32_t counter, const std::function<void()>& stages) {
    device_.branch(CudaDevice::Branch::once, data_.counters.data + counter, stages);
  }
  void repeat_while(std::int32_t counter, const std::function<void()>& stages) {
    device_.branch(CudaDevice::Branch::loop, data_.counters.data + counter, stages);
  }

 private:
  template <class Kernel>
  void launch(Items items, Cost cost, Kernel kernel) {
    void* arguments[] = {&data_, &items, &kernel};
    device_.launch(reinterpret_cast<const void*>(stride_over_items<Data, Kernel>), arguments, items,
                   cost);
    if (options_.after_stage) options_.after_stage({});
  }

  CudaDevice& device_;
  Data data_;
  const ExecutorOptions& options_;
};

}  // namespace kiln

// The primitives of host_executor.h, as CUDA launches. Only nvcc can make a launch.
#pragma once

#include <cstdint>

#include "simulate/compute/crew.h"
#include "simulate/compute/cuda_device.h"
#include "simulate/compute/executor.h"
#include "simulate/compute/group.h"

#ifdef __CUDACC__
#include "simulate/compute/cuda_kernels.h"
#endif

namespace kiln {

template <auto Kernel, class... Arguments>
struct BoundKernel;

template <class Data>
class CudaExecutor : public ExecutorBase<Data> {
  using ExecutorBase<Data>::data_;
  using ExecutorBase<Data>::options_;

 public:
  CudaExecutor(CudaDevice& device, const Data& data, const ExecutorOptions& options)
      : ExecutorBase<Data>(data, options), device_(device) {}

  template <auto Kernel, class... Arguments>
  void for_each(Items items, Cost cost, Arguments... arguments) {
    launch(items, cost, BoundKernel<Kernel, Arguments...>{arguments...});
  }
  template <auto Kernel, class... Arguments>
  void once(Arguments... arguments) {
    for_each<Kernel>(Items::fixed(1), Cost::huge, arguments...);
  }
  template <auto Kernel>
  void for_each_group(Items items);
  template <auto Kernel>
  void for_each_with_crew(Items items) {
    for_each<Kernel>(items, Cost::huge, Crew());
  }
  template <class Kernel>
  void for_each_wide(Items items, const Kernel& kernel, Cost cost = Cost::light) {
    launch(items, cost, kernel);
  }
  template <class Kernel>
  void for_each_narrow(Items items, const Kernel& kernel) {
    launch(items, Cost::heavy, kernel);
  }
  template <class Name, class Kernel>
  void for_each_wide_in_parts(Name first_counter, std::int32_t parts, const Kernel& kernel) {
    for_each_wide(this->between(first_counter, first_counter + parts), kernel);
  }
  template <class Name, class Kernel>
  void for_each_wide_in_turn(Name first_counter, std::int32_t parts, Kernel kernel);

  template <class Keys, class Part>
  void sort(Keys Part::* keys) {
    device_.sort(data_.*keys);
  }

  template <class Name>
  void when(Name counter, const std::function<void()>& stages) {
    device_.branch(CudaDevice::Branch::once, this->address_of(counter), stages);
  }
  template <class Name>
  void repeat_while(Name counter, const std::function<void()>& stages) {
    device_.branch(CudaDevice::Branch::loop, this->address_of(counter), stages);
  }

 private:
  template <class Kernel>
  void launch(Items items, Cost cost, Kernel kernel);

  /// A launch copies its arguments, and changes none.
  template <class... Arguments>
  void queue(const void* function, const Grid& grid, Arguments... arguments) {
    void* addresses[] = {const_cast<Data*>(&data_), &arguments...};
    device_.launch(function, grid, addresses);
    if (options_.after_stage) options_.after_stage({});
  }

  CudaDevice& device_;
};

#ifdef __CUDACC__
template <class Data>
template <class Kernel>
void CudaExecutor<Data>::launch(Items items, Cost cost, Kernel kernel) {
  const auto* function = reinterpret_cast<const void*>(stride_over_items<Data, Kernel>);
  const Grid grid = device_.grid_for(function, items, cost);
  queue(function, grid, items, grid.least_lanes, kernel);
}

template <class Data>
template <auto Kernel>
void CudaExecutor<Data>::for_each_group(Items items) {
  const auto* function = reinterpret_cast<const void*>(stride_groups_over_items<Data, Kernel>);
  queue(function, device_.grid_for(function, items, Cost::huge), items);
}

template <class Data>
template <class Name, class Kernel>
void CudaExecutor<Data>::for_each_wide_in_turn(Name first_counter, std::int32_t parts,
                                               Kernel kernel) {
  const auto* function = reinterpret_cast<const void*>(take_parts_in_turn<Data, Kernel>);
  queue(function, device_.grid_for_tiles(function, this->sizes().world_slot()),
        this->address_of(first_counter), parts, device_.tile_counts(), kernel);
}
#endif

}  // namespace kiln

// The __global__ functions that run a stage's kernel over its items. Only nvcc reads this file.
#pragma once

#include <cstdint>

#include "core/atomics.h"
#include "simulate/compute/cuda_device.h"
#include "simulate/compute/group.h"

namespace kiln {

/// Counts stay on the device, so a grid of any size strides over the items. The threads of a warp
/// wait for each other's branches, so few items are spread over all the warps, down to
/// `least_lanes` in each.
template <class Data, class Kernel>
__global__ void __launch_bounds__(CudaDevice::block_threads, 1)
    stride_over_items(const __grid_constant__ Data data, Items items, std::int32_t least_lanes,
                      Kernel kernel) {
  constexpr std::int32_t warp_lanes = Group::threads;
  const std::int32_t first = items.first();
  const std::int32_t end = items.end();
  const auto warp = static_cast<std::int32_t>((blockIdx.x * blockDim.x + threadIdx.x) / warp_lanes);
  const auto warps = static_cast<std::int32_t>(gridDim.x * blockDim.x / warp_lanes);
  const auto lane = static_cast<std::int32_t>(threadIdx.x % warp_lanes);
  std::int32_t lanes = least_lanes;
  while (lanes < warp_lanes && lanes * warps < end - first) lanes *= 2;
  if (lane >= lanes) return;
  for (std::int32_t item = first + warp * lanes + lane; item < end; item += warps * lanes) {
    kernel.template run<float>(data, item);
  }
}

template <class Data, auto Kernel>
__global__ void __launch_bounds__(CudaDevice::block_threads, 1)
    stride_groups_over_items(const __grid_constant__ Data data, Items items) {
  const std::int32_t end = items.end();
  const auto group =
      static_cast<std::int32_t>((blockIdx.x * blockDim.x + threadIdx.x) / Group::threads);
  const auto groups = static_cast<std::int32_t>(gridDim.x * blockDim.x / Group::threads);
  for (std::int32_t item = items.first() + group; item < end; item += groups)
    Kernel(data, item, Group());
}

/// Runs the parts that `bounds` divide, one after another, in one launch. Each part is cut into
/// tiles of a block's size. A block draws the next tile's number, and waits until all tiles of
/// earlier parts are done. Running blocks hold those, so no size of grid can deadlock: Merrill and
/// Garland 2016, "Single-pass Parallel Prefix Scan with Decoupled Look-back".
template <class Data, class Kernel>
__global__ void __launch_bounds__(CudaDevice::block_threads, 1)
    take_parts_in_turn(const __grid_constant__ Data data, const std::int32_t* bounds,
                       std::int32_t parts, TileCounts* counts, Kernel kernel) {
  constexpr std::int32_t tile_items = CudaDevice::block_threads;
  __shared__ std::int32_t tiles_before[Group::threads];
  __shared__ std::int32_t drawn;
  if (bounds[0] == bounds[parts]) return;
  if (threadIdx.x < Group::threads) {
    Group().each(parts + 1, [&](std::int32_t part) {
      const std::int32_t items = part < parts ? bounds[part + 1] - bounds[part] : 0;
      tiles_before[part] = (items + tile_items - 1) / tile_items;
    });
    Group().scan(Span<std::int32_t>{tiles_before, parts + 1});
  }
  __syncthreads();
  const std::int32_t tiles = tiles_before[parts];
  for (std::int32_t part = 0;;) {
    if (threadIdx.x == 0) drawn = atomic_add(counts->drawn, 1);
    __syncthreads();
    const std::int32_t tile = drawn;
    if (tile >= tiles) {
      // Each block draws one number too many. The last to do so is the last that needs the counts.
      if (threadIdx.x == 0 && tile == tiles + static_cast<std::int32_t>(gridDim.x) - 1) {
        __threadfence();
        atomic_set(counts->drawn, 0);
        atomic_set(counts->done, 0);
      }
      return;
    }
    while (tile >= tiles_before[part + 1]) ++part;
    if (threadIdx.x == 0 && tiles_before[part] > 0) {
      while (atomic_load(counts->done) < tiles_before[part]) __nanosleep(20);
      __threadfence();
    }
    __syncthreads();
    const std::int32_t item = bounds[part] + (tile - tiles_before[part]) * tile_items +
                              static_cast<std::int32_t>(threadIdx.x);
    if (item < bounds[part + 1]) kernel.template run<float>(data, item);
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomic_add(counts->done, 1);
      __threadfence();
    }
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

}  // namespace kiln

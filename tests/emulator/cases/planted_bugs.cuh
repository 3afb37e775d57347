// Each of these has one mistake.
#pragma once

#include "tests/emulator/cases/cases.h"

namespace kiln::emulator {

__global__ void write_own_index(int* out) { out[threadIdx.x] = threadIdx.x; }

__global__ void read_before_start(int* out) { out[0] = out[-1]; }

__global__ void write_misaligned(int* out) { *reinterpret_cast<long long*>(out + 1) = 1; }

__global__ void overrun_shared(int* out) {
  __shared__ int values[32];
  values[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = values[0];
}

__global__ void overrun_local(int* out) {
  volatile int values[8];
  values[out[0] + 1000] = 1;
  out[0] = values[0];
}

__global__ void count_without_atomic(int* out) {
  if (threadIdx.x == 0) ++out[0];
}

__global__ void reset_beside_atomics(int* out) {
  if (threadIdx.x == 31) out[0] = 0;
  atomicAdd(out, 1);
}

/// Threads run in ascending order, so this even gives the right result.
__global__ void shift_without_barrier(int* out) {
  __shared__ int values[64];
  values[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = values[threadIdx.x / 2];
}

__global__ void shift_across_warp_barrier(int* out) {
  out[threadIdx.x] = threadIdx.x;
  __syncwarp();
  out[64 + threadIdx.x] = out[threadIdx.x % 32];
}

__global__ void shift_across_shuffle(int* out) {
  out[threadIdx.x] = threadIdx.x;
  out[32 + threadIdx.x] = out[__shfl_xor_sync(~0U, threadIdx.x, 1)];
}

enum class Fence { none, block, device };

template <Fence Kind>
__device__ void fence() {
  if (Kind == Fence::block) __threadfence_block();
  if (Kind == Fence::device) __threadfence();
}

/// Right only with two fences for the device.
template <Fence Writer, Fence Reader>
__global__ void pass_message(int* out) {
  if (blockIdx.x == 1) {
    out[1] = 7;
    fence<Writer>();
    atomicAdd(out, 1);
    return;
  }
  while (*static_cast<volatile int*>(out) == 0) __nanosleep(20);
  fence<Reader>();
  out[2] = out[1];
}

__global__ void copy_first(int* out) { out[1] = out[0]; }

__global__ void index_by_first(int* out) { out[out[0]] = 1; }

__global__ void await_absent_lane(int* out) {
  if (threadIdx.x == 0) {
    __syncthreads();
  } else {
    out[threadIdx.x] = __shfl_sync(~0U, threadIdx.x, 0);
  }
}

/// More blocks than are resident wait for each other.
__global__ void await_all_blocks(int* out) {
  atomicAdd(out, 1);
  while (atomicAdd(out, 0) < gridDim.x) __nanosleep(20);
}

__global__ void estimate_root(int* out) { out[0] = __float_as_int(rsqrtf(out[0])); }

template <auto Kernel>
Numbers run_on_unwritten() {
  int* numbers = allocate_unwritten(2);
  Kernel<<<1, 1>>>(numbers);
  return download(numbers, 2);
}

inline Numbers pass_host_pointer() {
  Numbers numbers(32);
  write_own_index<<<1, 32>>>(numbers.data());
  check(cudaDeviceSynchronize());
  return numbers;
}

inline Numbers use_after_free() {
  int* numbers = allocate_zeros(32);
  check(cudaFree(numbers));
  write_own_index<<<1, 32>>>(numbers);
  return download(allocate_zeros(32), 32);
}

inline Cases planted_bugs() {
  return {
      {"past_the_end", run_on_zeros<write_own_index, 1, 33, 32>},
      {"before_the_start", run_on_zeros<read_before_start, 1, 1, 1>},
      {"misaligned", run_on_zeros<write_misaligned, 1, 1, 4>},
      {"past_shared", run_on_zeros<overrun_shared, 1, 33, 33>},
      {"past_local", run_on_zeros<overrun_local, 1, 1, 1>},
      {"host_pointer", pass_host_pointer},
      {"freed", use_after_free},
      {"long_copy", [] { return download(allocate_zeros(4), 5); }},
      {"host_reads_device", [] { return Numbers{*allocate_zeros(1)}; }},
      {"no_atomic", run_on_zeros<count_without_atomic, 9, 32, 1>},
      {"half_atomic", run_on_zeros<reset_beside_atomics, 1, 32, 1>},
      {"no_barrier", run_on_zeros<shift_without_barrier, 1, 64, 64>},
      {"only_warp_barrier", run_on_zeros<shift_across_warp_barrier, 1, 64, 128>},
      {"only_shuffle", run_on_zeros<shift_across_shuffle, 1, 32, 64>},
      {"no_writer_fence", run_on_zeros<pass_message<Fence::none, Fence::device>, 2, 1, 3>},
      {"no_reader_fence", run_on_zeros<pass_message<Fence::device, Fence::none>, 2, 1, 3>},
      {"narrow_fence", run_on_zeros<pass_message<Fence::block, Fence::device>, 2, 1, 3>},
      {"both_fences", run_on_zeros<pass_message<Fence::device, Fence::device>, 2, 1, 3>},
      {"unwritten_value", run_on_unwritten<copy_first>},
      {"unwritten_index", run_on_unwritten<index_by_first>},
      {"absent_lane", run_on_zeros<await_absent_lane, 1, 32, 32>},
      {"absent_block", run_on_zeros<await_all_blocks, 5, 1, 1>},
      {"estimate", run_on_zeros<estimate_root, 1, 1, 1>},
  };
}

}  // namespace kiln::emulator

// Kernels without mistakes, mostly for the instructions that kiln's own may not use.
#pragma once

#include "tests/emulator/cases/cases.h"

namespace kiln::emulator {

/// A row of 32 for each operation.
__global__ void use_warp(int* out) {
  const int lane = threadIdx.x;
  int all_match = 0;
  const unsigned results[] = {
      __shfl_sync(~0U, threadIdx.x, 3, 8),
      __shfl_up_sync(~0U, threadIdx.x, 2, 16),
      __shfl_down_sync(~0U, threadIdx.x, 5),
      __shfl_xor_sync(~0U, threadIdx.x, 6),
      __ballot_sync(~0U, lane % 8 == 1),
      __all_sync(~0U, lane < 31) + 2U * __any_sync(~0U, lane == 9) + 4U * __uni_sync(~0U, lane < 0),
      __match_any_sync(~0U, lane / 4),
      __match_all_sync(lane < 4 ? 15U : ~15U, lane < 30 ? 1LL : 2LL, &all_match) + all_match,
  };
  for (int row = 0; row < 8; ++row) out[32 * row + lane] = results[row];
  if (lane % 3 == 0) out[32 * 8 + lane] = __activemask();
}

/// Only the first 8 lanes work, and the others have ended.
__global__ void rotate_few_lanes(int* out) {
  if (threadIdx.x >= 8) return;
  out[threadIdx.x] = threadIdx.x;
  __syncwarp(0xFF);
  out[8 + threadIdx.x] = out[(threadIdx.x + 1) % 8];
}

__global__ void reverse_in_block(int* out) {
  extern __shared__ int values[];
  __shared__ int offset;
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  const int threads = blockDim.x * blockDim.y;
  if (thread == 5) offset = 1000 * blockIdx.y;
  values[thread] = thread;
  const int count = __syncthreads_count(thread % 10 == 0);
  out[blockIdx.y * threads + thread] = offset + 100 * count + values[threads - 1 - thread];
}

/// Each ticket's row is the row before it, rotated, plus 1. The first two numbers are counters.
__global__ void take_tickets(int* out) {
  const int lane = threadIdx.x % 32;
  for (;;) {
    const int ticket = __shfl_sync(~0U, lane == 0 ? atomicAdd(out, 1) : 0, 0);
    if (ticket >= 40) return;
    if (lane == 0) {
      while (static_cast<volatile int*>(out)[1] < ticket) __nanosleep(20);
      __threadfence();
    }
    __syncwarp();
    int* row = out + 2 + 32 * ticket;
    row[lane] = ticket == 0 ? lane : row[(lane + 1) % 32 - 32] + 1;
    __threadfence();
    __syncwarp();
    if (lane == 0) atomicAdd(out + 1, 1);
  }
}

/// The last thread goes first, and all poll without sleeping.
__global__ void acquire_in_turn(int* out) {
  const int turn = gridDim.x * blockDim.x - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
  for (int now = -1; now != turn;) {
    asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(now) : "l"(out) : "memory");
  }
  out[1] += turn;
  asm volatile("st.release.gpu.s32 [%0], %1;" : : "l"(out), "r"(turn + 1) : "memory");
}

__global__ void use_atomics(int* out) {
  const int thread = threadIdx.x;
  auto* bits = reinterpret_cast<unsigned*>(out);
  atomicMin(out, thread - 5);
  atomicMax(out + 1, thread - 5);
  atomicOr(out + 2, 1 << thread);
  atomicXor(out + 3, thread);
  atomicInc(bits + 4, 3);
  atomicDec(bits + 5, 3);
  if (atomicCAS(out + 6, 0, 9) == 0) atomicAdd(out + 7, 1);
  if (atomicExch(out + 8, 4) == 0) atomicAdd(out + 7, 10);
  reinterpret_cast<char*>(out + 9)[thread] = 1;  // Bytes of one word are no race.
}

__device__ const int squares[] = {0, 1, 4, 9};

struct alignas(64) Aligned {
  int values[16];
};

__device__ __noinline__ int address_bits(Aligned* aligned) {
  return reinterpret_cast<unsigned long long>(aligned) % 64 + aligned->values[3];
}

__device__ __noinline__ int call_with_aligned(int zero) {
  Aligned aligned{};
  aligned.values[3 + zero] = 5;
  return address_bits(&aligned);
}

/// Where a GPU and C++ differ. The zero keeps the compiler from computing them.
__global__ void use_edge_cases(int* out) {
  const int zero = out[0];
  const float nan = __int_as_float(0xFFC00001 + zero);
  int field = 0, shifted = 0;
  asm("bfe.s32 %0, %1, 4, 4;" : "=r"(field) : "r"(0x1A0 + zero));
  asm("shr.s32 %0, %1, %2;" : "=r"(shifted) : "r"(zero - 8), "r"(zero + 40));
  const int results[] = {
      __float_as_int(nan + 1.0F),
      __float2int_rz(nan),
      __float2int_rz(zero + 3e9F),
      static_cast<int>(__float2uint_rz(zero - 2.0F)),
      __float2int_rn(zero + 2.5F),
      __float2int_rd(zero - 2.5F),
      __double2int_ru(zero + 2.25),
      __mulhi(zero - 3, 1 << 30),
      __clz(zero),
      __ffs(zero + 40),
      static_cast<int>(__byte_perm(0x33221100 + zero, 0x77665544, 0x0527)),
      static_cast<int>(__funnelshift_r(0x10 + zero, 1, 36 + zero)),
      field,
      shifted,
      squares[zero + 3],
      call_with_aligned(zero),
  };
  for (int i = 0; i < 16; ++i) out[i] = results[i];
}

inline Numbers reverse_two_blocks() {
  int* numbers = allocate_zeros(140);
  reverse_in_block<<<dim3(1, 2), dim3(10, 7), 70 * sizeof(int)>>>(numbers);
  return download(numbers, 140);
}

inline Cases correct_kernels() {
  return {
      {"warp", run_on_zeros<use_warp, 1, 32, 32 * 9>},
      {"few_lanes", run_on_zeros<rotate_few_lanes, 1, 32, 16>},
      {"block", reverse_two_blocks},
      {"tickets", run_on_zeros<take_tickets, 6, 64, 2 + 32 * 40>},
      {"acquire", run_on_zeros<acquire_in_turn, 2, 8, 2>},
      {"atomics", run_on_zeros<use_atomics, 1, 7, 11>},
      {"edge_cases", run_on_zeros<use_edge_cases, 1, 1, 16>},
  };
}

}  // namespace kiln::emulator

// Small CUDA programs that test the emulator itself. Each returns the numbers that it computed.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace kiln::emulator {

using Numbers = std::vector<int>;
using Cases = std::map<std::string, Numbers (*)()>;

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline int* allocate_unwritten(int count) {
  int* numbers = nullptr;
  check(cudaMalloc(&numbers, count * sizeof(int)));
  return numbers;
}

inline int* allocate_zeros(int count) {
  int* numbers = allocate_unwritten(count);
  check(cudaMemset(numbers, 0, count * sizeof(int)));
  check(cudaDeviceSynchronize());
  return numbers;
}

inline Numbers download(const int* device, int count) {
  check(cudaDeviceSynchronize());
  Numbers numbers(count);
  check(cudaMemcpy(numbers.data(), device, count * sizeof(int), cudaMemcpyDeviceToHost));
  return numbers;
}

/// Launches a kernel on `Count` zeros.
template <auto Kernel, int Blocks, int Threads, int Count>
Numbers run_on_zeros() {
  int* numbers = allocate_zeros(Count);
  Kernel<<<Blocks, Threads>>>(numbers);
  check(cudaGetLastError());
  return download(numbers, Count);
}

}  // namespace kiln::emulator

// For a file of stages, which is compiled for the host, and again by nvcc for the GPU.
#pragma once

#include "simulate/compute/cuda_executor.h"
#include "simulate/compute/host_executor.h"

namespace kiln {

#ifdef __CUDACC__
template <class Data>
using ExecutorOf = CudaExecutor<Data>;
#else
template <class Data>
using ExecutorOf = HostExecutor<Data>;
#endif

/// Marks the way into a folder's stages. All else is dropped from a CUDA object: see
/// cmake/cuda.cmake.
#define KILN_STAGES_ENTRY __attribute__((used))

}  // namespace kiln

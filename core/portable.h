// Marks for code that runs in kernels, on the CPU and the GPU alike.
#pragma once

#ifdef __CUDACC__
#define KILN_HOST_DEVICE __host__ __device__
#else
#define KILN_HOST_DEVICE
#endif

// Always inlined, so that a file built for AVX2 never lends its copy to baseline code.
#define KILN_INLINE KILN_HOST_DEVICE inline __attribute__((always_inline))

// Unrolls the short loop that follows, so that arrays it indexes can live in registers.
#ifdef __CUDACC__
#define KILN_UNROLL _Pragma("unroll")
#else
#define KILN_UNROLL _Pragma("GCC unroll 16")
#endif

// Starts to fetch a cache line that a CPU kernel will soon need.
#ifdef __CUDA_ARCH__
#define KILN_PREFETCH(address) static_cast<void>(address)
#else
#define KILN_PREFETCH(address) __builtin_prefetch(address)
#endif

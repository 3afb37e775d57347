// Marks for code that runs in kernels, on the CPU and the GPU alike.
#pragma once

#ifdef __CUDACC__
#define KILN_HOST_DEVICE __host__ __device__
#else
#define KILN_HOST_DEVICE
#endif

// Always inlined, so that a file built for AVX2 never lends its copy to baseline code.
#define KILN_INLINE KILN_HOST_DEVICE inline __attribute__((always_inline))

#pragma once

#include "core/portable.h"

// A large function in a header. nvcc would inline every call, into 200,000 lines of PTX.
#ifdef __CUDACC__
#define KILN_ROUTINE KILN_HOST_DEVICE inline __noinline__
#else
#define KILN_ROUTINE inline
#endif

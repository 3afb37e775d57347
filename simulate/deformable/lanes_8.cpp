#ifdef __AVX2__
#define KILN_LANES 8
#include "simulate/deformable/wide_kernels.h"
#endif

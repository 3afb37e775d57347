#define KILN_LANES 1
#include "simulate/articulation/wide_kernels.h"

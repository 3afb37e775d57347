#define KILN_LANES 4
#include "simulate/articulation/wide_kernels.h"

#define KILN_LANES 1
#include "simulate/world/wide_kernels.h"

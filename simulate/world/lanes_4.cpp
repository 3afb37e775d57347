#define KILN_LANES 4
#include "simulate/world/wide_kernels.h"

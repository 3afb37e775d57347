#define KILN_LANES 1
#include "simulate/deformable/wide_kernels.h"

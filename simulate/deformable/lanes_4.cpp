#define KILN_LANES 4
#include "simulate/deformable/wide_kernels.h"

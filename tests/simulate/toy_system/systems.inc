#include "simulate/world/systems.inc"
KILN_SYSTEM(toy)

/* The parts to build the kernel with. `hlac export` writes this file anew for its model. */
#define HLAC_PARTS HLAC_ALL_PARTS

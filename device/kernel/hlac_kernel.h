/* The HLAC kernel: freestanding C99 for little-endian cores. No heap, no floats, no statics. */
#ifndef HLAC_KERNEL_H
#define HLAC_KERNEL_H

#include "hlac_layout.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `state` must come from hlac_device.plan. The kernel trusts it; the caller checks the frame.
 * hlac_device/layout.py describes each operation. */
int32_t hlac_run(int32_t *state, int32_t operation, const uint8_t *data, int32_t rows);

#ifdef __cplusplus
}
#endif
#endif

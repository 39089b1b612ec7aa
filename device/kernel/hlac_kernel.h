/* The HLAC kernel: freestanding C99 for little-endian cores. No heap, no floats, no statics. */
#ifndef HLAC_KERNEL_H
#define HLAC_KERNEL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum hlac_operation {
    HLAC_BEGIN,   /* start a frame of the header's width */
    HLAC_MEASURE, /* add `rows` rows of `data` to the meters */
    HLAC_SETTLE,  /* turn the meters into statistics and levels */
    HLAC_SCAN,    /* push `rows` rows of `data` through the planes */
    HLAC_END,     /* empty the line buffers, then HLAC_TALLY */
    HLAC_FRAME,   /* all of the above on one whole frame */
    HLAC_DECIDE,  /* apply the model file in `data` to the counts */
    HLAC_TALLY,   /* bring the counts up to date */
    HLAC_CLEAR    /* zero the counts but keep the line buffers */
};

/* `state` must come from hlac_device.plan. The kernel trusts it; the caller checks the frame. */
int32_t hlac_run(int32_t *state, int32_t operation, const uint8_t *data, int32_t rows);

#ifdef __cplusplus
}
#endif
#endif

/* Means of 2x2 blocks. Input rows are word-aligned, and can be read to the end of a word. */
#ifndef HLAC_HALVE_H
#define HLAC_HALVE_H

#include "hlac_cpu.h"
#include "hlac_state.h"

/* Adds bytes 0 and 1 of `pixels` to the low half of `sums`, and bytes 2 and 3 to the high half. */
HLAC_INLINE uint32_t hlac_add_pairs(uint32_t sums, uint32_t pixels) {
#ifdef HLAC_ARM_DSP
    __asm__("uxtab16 %0, %1, %2" : "=r"(sums) : "r"(sums), "r"(pixels));
    __asm__("uxtab16 %0, %0, %1, ror #8" : "+r"(sums) : "r"(pixels));
    return sums;
#else
    return sums + (pixels & HLAC_EVEN_BYTES) + (pixels >> 8 & HLAC_EVEN_BYTES);
#endif
}

/* A quarter of each half of `sums`, as two bytes. */
HLAC_INLINE uint16_t hlac_means(uint32_t sums) {
    uint32_t means = sums >> 2 & HLAC_EVEN_BYTES;
    return (uint16_t)(means | means >> 8);
}

/* Returns whether a row came out, as it does for every second row. */
HLAC_APART int hlac_halve_step(hlac_state *state, hlac_node *node, const uint8_t *row) {
    const hlac_u32 *restrict in = HLAC_AT(const hlac_u32, row, 0);
    hlac_u32 *restrict sums = HLAC_AT(hlac_u32, state, node->as.halve.upper_row);
    hlac_u16 *restrict out = HLAC_AT(hlac_u16, state, node->newest);
    int32_t words = (node->width + 1) >> 1;
    if (!words) return 0;
    node->seen ^= 1;
    if (node->seen) {
#define HLAC_UPPER(k) sums[k] = hlac_add_pairs(0x00020002u, in[k]);
        for (; HLAC_ROOMY && words >= 4; words -= 4, sums += 4, in += 4) {
            HLAC_FOUR_TIMES(HLAC_UPPER)
        }
        for (int32_t i = 0; i < words; i++) HLAC_UPPER(i)
        return 0;
    }
#define HLAC_LOWER(k) out[k] = hlac_means(hlac_add_pairs(sums[k], in[k]));
    for (; HLAC_ROOMY && words >= 4; words -= 4, sums += 4, in += 4, out += 4) {
        HLAC_FOUR_TIMES(HLAC_LOWER)
    }
    for (int32_t i = 0; i < words; i++) HLAC_LOWER(i)
    return 1;
#undef HLAC_LOWER
#undef HLAC_UPPER
}

#endif

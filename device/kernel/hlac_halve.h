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

#ifdef HLAC_ARM_DSP
/* The loops of hlac_halve_step for four words, with the multiple loads and stores that compilers
 * do not find. Pixels are in r6, r8, r10 and r12, and their sums in r2 to r5. */
/* clang-format off */
#define HLAC_ADD_PAIRS(sums, start, pixels)       \
    "uxtab16 " sums ", " start ", " pixels "\n\t" \
    "uxtab16 " sums ", " sums ", " pixels ", ror #8\n\t"
#define HLAC_FOUR_MEANS(low, high)                                                            \
    "pkhtb r6, " high ", " low ", asr #16\n\tpkhbt " low ", " low ", " high ", lsl #16\n\t"   \
    "and r6, %[constant], r6, lsr #2\n\tand " low ", %[constant], " low ", lsr #2\n\t"        \
    "orr " low ", " low ", r6, lsl #8\n\t"
#define HLAC_UPPER_FOUR                                                                       \
    HLAC_ADD_PAIRS("r2", "%[constant]", "r6") HLAC_ADD_PAIRS("r3", "%[constant]", "r8")       \
    HLAC_ADD_PAIRS("r4", "%[constant]", "r10") HLAC_ADD_PAIRS("r5", "%[constant]", "r12")     \
    "stmia %[sums]!, {r2-r5}"
#define HLAC_LOWER_FOUR                                                                       \
    "ldmia %[sums]!, {r2-r5}\n\t"                                                             \
    HLAC_ADD_PAIRS("r2", "r2", "r6") HLAC_ADD_PAIRS("r3", "r3", "r8")                         \
    HLAC_ADD_PAIRS("r4", "r4", "r10") HLAC_ADD_PAIRS("r5", "r5", "r12")                       \
    HLAC_FOUR_MEANS("r2", "r3") HLAC_FOUR_MEANS("r4", "r5") "stmia %[out]!, {r2, r4}"
#define HLAC_BY_FOURS(code, value)                                                            \
    for (; words >= 4; words -= 4)                                                            \
        __asm__ volatile("ldmia %[in]!, {r6, r8, r10, r12}\n\t" code                          \
                         : [in] "+r"(in), [sums] "+r"(sums), [out] "+r"(out)                  \
                         : [constant] "r"(value)                                              \
                         : "r2", "r3", "r4", "r5", "r6", "r8", "r10", "r12", "memory")
/* clang-format on */
#else
#define HLAC_BY_FOURS(code, value) (void)0
#endif

/* Returns whether a row came out, as it does for every second row. */
HLAC_APART int hlac_halve_step(hlac_state *state, hlac_node *node, const uint8_t *row) {
    const hlac_u32 *restrict in = HLAC_AT(const hlac_u32, row, 0);
    hlac_u32 *restrict sums = HLAC_AT(hlac_u32, state, node->as.halve.upper_row);
    hlac_u16 *restrict out = HLAC_AT(hlac_u16, state, node->newest);
    int32_t words = (node->width + 1) >> 1;
    if (!words) return 0;
    node->seen ^= 1;
    if (node->seen) {
        HLAC_BY_FOURS(HLAC_UPPER_FOUR, 0x00020002u);
        for (int32_t i = 0; i < words; i++) sums[i] = hlac_add_pairs(0x00020002u, in[i]);
        return 0;
    }
    HLAC_BY_FOURS(HLAC_LOWER_FOUR, HLAC_EVEN_BYTES);
    for (int32_t i = 0; i < words; i++) out[i] = hlac_means(hlac_add_pairs(sums[i], in[i]));
    return 1;
}

#endif

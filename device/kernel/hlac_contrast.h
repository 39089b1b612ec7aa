/* Local contrast: each pixel's difference from the mean of a square window. Input rows are
 * word-aligned, and can be read up to the end of their last word. */
#ifndef HLAC_CONTRAST_H
#define HLAC_CONTRAST_H

#include "hlac_rings.h"

/* Replaces the window's oldest row, and writes the running total of its column sums, starting at
 * `totals[1]`. The sums of four pixels are two words: pixels 0 and 2, then 1 and 3. */
HLAC_APART void hlac_contrast_slide(hlac_state *state, hlac_node *node, const uint8_t *row,
                                    hlac_u32 *restrict totals) {
    const hlac_u32 *in = HLAC_AT(const hlac_u32, row, 0), *end = in + ((node->width + 3) >> 2);
    hlac_u32 *oldest = HLAC_AT(hlac_u32, state, node->as.contrast.oldest);
    hlac_u32 *restrict columns = HLAC_AT(hlac_u32, state, node->ring + node->ring_bytes);
    node->as.contrast.oldest = hlac_ring_next(node, node->as.contrast.oldest);
#ifdef HLAC_ARM_DSP
    /* The loop below, with the multiple loads and stores that compilers do not find. */
    register uint32_t total __asm__("r8") = 0;
    totals++;
    do {
        __asm__ volatile("ldr r3, [%[in]], #4\n\tldr r5, [%[oldest]]\n\tstr r3, [%[oldest]], #4\n\t"
                         "ldmia %[columns], {r2, r4}\n\t"
                         "uxtab16 r2, r2, r3\n\tuxtab16 r4, r4, r3, ror #8\n\t"
                         "uxtb16 r3, r5\n\tuxtb16 r5, r5, ror #8\n\t"
                         "subs r3, r2, r3\n\tsubs r5, r4, r5\n\tstmia %[columns]!, {r3, r5}\n\t"
                         "uxtah r2, %[total], r3\n\tuxtah r4, r2, r5\n\t"
                         "add r6, r4, r3, lsr #16\n\tadd r8, r6, r5, lsr #16\n\t"
                         "stmia %[totals]!, {r2, r4, r6, r8}"
                         : [in] "+r"(in), [oldest] "+r"(oldest), [columns] "+r"(columns),
                           [totals] "+r"(totals), [total] "+r"(total)
                         :
                         : "r2", "r3", "r4", "r5", "r6", "cc", "memory");
    } while (in != end);
#else
    uint32_t total = 0;
    do {
        uint32_t fresh = *in++, stale = *oldest;
        uint32_t even = columns[0] + (fresh & HLAC_EVEN_BYTES) - (stale & HLAC_EVEN_BYTES);
        uint32_t odd = columns[1] + (fresh >> 8 & HLAC_EVEN_BYTES) - (stale >> 8 & HLAC_EVEN_BYTES);
        *oldest++ = fresh;
        *columns++ = even;
        *columns++ = odd;
        *++totals = total += even & 0xFFFF;
        *++totals = total += odd & 0xFFFF;
        *++totals = total += even >> 16;
        *++totals = total += odd >> 16;
    } while (in != end);
#endif
}

#ifdef HLAC_WIDE
/* Exact for these small numbers, and unlike a table it vectorises. */
#define HLAC_RELATIVE_GAIN(mean) (int32_t)(32768.0f / (float)((mean) + 8))
#else
#define HLAC_RELATIVE_GAIN(mean) hlac_contrast_gains[mean]
#define HLAC_GAIN(mean) (32768 / ((mean) + 8))
#define HLAC_GAINS4(m) HLAC_GAIN(m), HLAC_GAIN(m + 1), HLAC_GAIN(m + 2), HLAC_GAIN(m + 3)
#define HLAC_GAINS16(m) HLAC_GAINS4(m), HLAC_GAINS4(m + 4), HLAC_GAINS4(m + 8), HLAC_GAINS4(m + 12)
#define HLAC_GAINS64(m)                                                                            \
    HLAC_GAINS16(m), HLAC_GAINS16(m + 16), HLAC_GAINS16(m + 32), HLAC_GAINS16(m + 48)
static const uint16_t hlac_contrast_gains[256] = {HLAC_GAINS64(0), HLAC_GAINS64(64),
                                                  HLAC_GAINS64(128), HLAC_GAINS64(192)};
#endif

/* Works in pairs, so it may do one pixel of the rows' padding. */
HLAC_APART void hlac_contrast_subtract(const hlac_node *node, const uint8_t *restrict centre,
                                       const hlac_u32 *restrict before, uint8_t *restrict out) {
    const hlac_u32 *after = before + 2 * node->as.contrast.radius + 1;
    const uint8_t *end = centre + node->width;
    uint32_t reciprocal = (uint32_t)node->as.contrast.reciprocal, half = 1u << 21;
#define HLAC_SCALED_MEAN(k, bias) (int32_t)((after[k] - before[k]) * reciprocal + bias)
#define HLAC_DIFFERENCE(k) out[k] = hlac_byte(centre[k] - (HLAC_SCALED_MEAN(k, half) >> 22));
#ifdef HLAC_ARM_DSP
/* SMMULR multiplies, rounds and shifts at once. */
#define HLAC_FIND_MEAN(k)                                                                          \
    __asm__("smmulr %0, %1, %2" : "=r"(mean) : "r"(after[k] - before[k]), "r"(reciprocal << 10))
#else
#define HLAC_FIND_MEAN(k) mean = HLAC_SCALED_MEAN(k, half) >> 22
#endif
#define HLAC_RATIO(k)                                                                              \
    {                                                                                              \
        int32_t mean;                                                                              \
        HLAC_FIND_MEAN(k);                                                                         \
        out[k] = hlac_byte(((centre[k] - mean) * HLAC_RELATIVE_GAIN(mean) + middle) >> 8);         \
    }
    if (node->as.contrast.relative) {
        int32_t middle = 128 << 8;
        HLAC_HOLD(middle);
        if (!HLAC_ROOMY) HLAC_HOLD(half);
        for (; centre < end; centre += 2, out += 2, before += 2, after += 2) {
            if (HLAC_ROOMY) HLAC_HOLD(after);
            HLAC_TWICE(HLAC_RATIO)
        }
    } else {
        half -= 128u << 22;
        HLAC_HOLD(half);
        for (; centre < end; centre += 2, out += 2, before += 2, after += 2) {
            HLAC_TWICE(HLAC_DIFFERENCE)
        }
    }
#undef HLAC_RATIO
#undef HLAC_FIND_MEAN
#undef HLAC_DIFFERENCE
#undef HLAC_SCALED_MEAN
}

/* Returns whether a row came out; the output lags `radius` rows behind. */
HLAC_APART int hlac_contrast_step(hlac_state *state, hlac_node *node, const uint8_t *row) {
    int32_t radius = node->as.contrast.radius, width = node->width;
    hlac_u32 *totals = HLAC_AT(hlac_u32, state, state->scratch) + radius;
    /* The first row also stands for the rows above the frame. */
    for (int32_t copies = node->seen ? 0 : radius; copies >= 0; copies--) {
        hlac_contrast_slide(state, node, row, totals);
    }
    if (node->seen <= radius) node->seen++;
    if (node->seen <= radius) return 0;

    totals[0] = 0;
    uint32_t first = totals[1], last = totals[width] - totals[width - 1];
    hlac_u32 *left = totals, *right = totals + width;
    for (uint32_t low = 0, high = *right; left != totals - radius;) {
        *--left = low -= first;
        *++right = high += last;
    }
    if (width & 1) right[1] = *right; /* for the pixel of padding */
    hlac_contrast_subtract(
        node, HLAC_AT(uint8_t, state, hlac_ring_back(node, node->as.contrast.oldest, radius + 1)),
        totals - radius, HLAC_AT(uint8_t, state, node->newest));
    return 1;
}

#endif

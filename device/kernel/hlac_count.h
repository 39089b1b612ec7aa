/* The dense way to count the 25 masks along a row: 25 ANDs and popcounts a word. */
#ifndef HLAC_COUNT_H
#define HLAC_COUNT_H

#include "hlac_rings.h"

#ifdef HLAC_WIDE
#define HLAC_SPARSE 0
#define HLAC_DENSE HLAC_INLINE
#else
#define HLAC_SPARSE 1
#define HLAC_DENSE HLAC_APART
#endif

/* Counts the masks centred on the bits `c` of word `i`. */
HLAC_DENSE void hlac_count_word(hlac_u32 *restrict counts, const hlac_rows *rows, int32_t i,
                                hlac_word c, int32_t displacement) {
    const hlac_word *up = rows->up + i, *middle = rows->middle + i, *down = rows->down + i;
    int32_t back = HLAC_WORD_BITS - displacement;
#define HLAC_WEST(row) (c & (row[0] << displacement | row[-1] >> back))
#define HLAC_EAST(row) (c & (row[0] >> displacement | row[1] << back))
    hlac_word nw = HLAC_WEST(up), n = c & *up, ne = HLAC_EAST(up);
    hlac_word w = HLAC_WEST(middle), e = HLAC_EAST(middle);
    hlac_word sw = HLAC_WEST(down), s = c & *down, se = HLAC_EAST(down);
#if defined(HLAC_WIDE) || defined(HLAC_ARM_DSP)
#define HLAC_MATCH(mask, one, other) counts[mask] = hlac_add_bits(counts[mask], one & other);
    HLAC_EACH_MASK(HLAC_MATCH)
#else
    /* 25 copies of the long popcount would not fit. */
    hlac_word matches[HLAC_MASK_COUNT];
#define HLAC_MATCH(mask, one, other) matches[mask] = one & other;
    HLAC_EACH_MASK(HLAC_MATCH)
    for (const hlac_word *match = matches; match != matches + HLAC_MASK_COUNT; match++, counts++) {
        if (*match) *counts = hlac_add_bits(*counts, *match);
    }
#endif
#undef HLAC_MATCH
#undef HLAC_EAST
#undef HLAC_WEST
}

#ifdef HLAC_AVX512
#include "host/hlac_count_avx512.h"
#else
HLAC_INLINE void hlac_count_dense(hlac_u32 *counts, const hlac_rows *rows, int32_t width,
                                  int32_t displacement) {
    for (int32_t i = 0, words = hlac_words(width); i < words; i++) {
        if (rows->middle[i]) hlac_count_word(counts, rows, i, rows->middle[i], displacement);
    }
}
#endif

#endif

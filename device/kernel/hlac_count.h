/* The dense way to count the 25 masks along a row: 25 ANDs and popcounts a word. */
#ifndef HLAC_COUNT_H
#define HLAC_COUNT_H

#include "hlac_cpu.h"
#include "hlac_state.h"

/* Each mask is the centre and two neighbours, with `c` standing in for a missing one. */
/* clang-format off */
#define HLAC_EACH_MASK(DO)                                                                    \
    DO(0, c, c) DO(1, e, c) DO(2, ne, c) DO(3, n, c) DO(4, nw, c) DO(5, e, w) DO(6, ne, sw)   \
    DO(7, n, s) DO(8, nw, se) DO(9, ne, w) DO(10, n, sw) DO(11, nw, s) DO(12, w, se)          \
    DO(13, e, sw) DO(14, ne, s) DO(15, n, se) DO(16, nw, e) DO(17, n, w) DO(18, nw, sw)       \
    DO(19, w, s) DO(20, sw, se) DO(21, e, s) DO(22, ne, se) DO(23, n, e) DO(24, nw, ne)
/* clang-format on */

#ifdef HLAC_WIDE
#define HLAC_SPARSE 0
#define HLAC_DENSE HLAC_INLINE
#else
#define HLAC_SPARSE 1
#define HLAC_DENSE HLAC_APART
#endif

/* The three rows at one word. */
typedef struct {
    const hlac_word *up, *middle, *down;
} hlac_rows;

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
    hlac_word matches[HLAC_MASKS];
#define HLAC_MATCH(mask, one, other) matches[mask] = one & other;
    HLAC_EACH_MASK(HLAC_MATCH)
    for (const hlac_word *match = matches; match != matches + HLAC_MASKS; match++, counts++) {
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

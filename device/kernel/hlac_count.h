/* Counting the 25 masks along one row, in two ways.
 *
 * Dense: 25 ANDs and popcounts a word. Hosts always do this.
 * Sparse: a pixel with eight foreground neighbours matches every mask, so those are counted a word
 * at a time; each other pixel adds one to a tally of 3x3 neighbourhoods, which is turned into
 * counts at the end. */
#ifndef HLAC_COUNT_H
#define HLAC_COUNT_H

#include "hlac_cpu.h"
#include "hlac_state.h"

/* Each mask is the centre and two neighbours, with `c` standing in for a missing one. */
#define HLAC_EACH_MASK(DO)                                                                    \
    DO(0, c, c) DO(1, e, c) DO(2, ne, c) DO(3, n, c) DO(4, nw, c) DO(5, e, w) DO(6, ne, sw)   \
    DO(7, n, s) DO(8, nw, se) DO(9, ne, w) DO(10, n, sw) DO(11, nw, s) DO(12, w, se)          \
    DO(13, e, sw) DO(14, ne, s) DO(15, n, se) DO(16, nw, e) DO(17, n, w) DO(18, nw, sw)       \
    DO(19, w, s) DO(20, sw, se) DO(21, e, s) DO(22, ne, se) DO(23, n, e) DO(24, nw, ne)

#ifdef HLAC_WIDE
#define HLAC_DENSE HLAC_INLINE
#else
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
#define HLAC_ADD(mask, one, other) counts[mask] = hlac_add_bits(counts[mask], one & other);
    HLAC_EACH_MASK(HLAC_ADD)
#undef HLAC_ADD
#undef HLAC_EAST
#undef HLAC_WEST
}

HLAC_INLINE void hlac_count_dense(hlac_u32 *counts, const hlac_rows *rows, int32_t width,
                                  int32_t displacement) {
    for (int32_t i = 0, words = hlac_words(width); i < words; i++) {
        if (rows->middle[i]) hlac_count_word(counts, rows, i, rows->middle[i], displacement);
    }
}

#ifndef HLAC_WIDE

/* A neighbourhood's code has three bits for each of the upper, lower and middle rows. The centre,
 * bit 7, is always set, so two planes interleave their one-byte tallies in 512 bytes. */
enum {
    HLAC_nw = 1, HLAC_n = 2, HLAC_ne = 4, HLAC_sw = 8, HLAC_s = 16, HLAC_se = 32,
    HLAC_w = 64, HLAC_c = 128, HLAC_e = 256
};
#define HLAC_CODE(mask, one, other) HLAC_c | HLAC_##one | HLAC_##other,
static const uint16_t hlac_mask_codes[HLAC_MASKS] = {HLAC_EACH_MASK(HLAC_CODE)};

/* Above this many boundary pixels in a word, the dense way is cheaper. */
#define HLAC_BUSY_WORD 19

typedef struct {
    hlac_rows rows;
    hlac_u32 *counts;
    uint8_t *tally;
} hlac_sparse;

HLAC_APART void hlac_carry_tally(hlac_u32 *counts, uint32_t code) {
    for (int32_t mask = 0; mask < HLAC_MASKS; mask++) {
        if (!(hlac_mask_codes[mask] & ~code)) counts[mask] += 256;
    }
}

/* Tallies the neighbourhood in the low three bits of each row. */
HLAC_INLINE void hlac_tally(const hlac_sparse *job, uint8_t *tally, uint32_t up, uint32_t middle,
                            uint32_t down) {
#ifdef HLAC_ARM_DSP
    __asm__("bfi %0, %1, #3, #3\n\tbfi %0, %2, #6, #3\n\tubfx %0, %0, #0, #9"
            : "+&r"(up) : "r"(down), "r"(middle));
    uint32_t code = up;
#else
    uint32_t code = (up & 7) | (down & 7) << 3 | (middle & 7) << 6;
#endif
    uint32_t count = tally[code] + 1u;
    tally[code] = (uint8_t)count;
    if (HLAC_RARELY(count >> 8)) hlac_carry_tally(job->counts, code);
}

HLAC_INLINE uint32_t hlac_lowest_bit(uint32_t bits) {
#if defined(HLAC_ARM_DSP) || defined(__riscv_zbb)
    return (uint32_t)__builtin_ctz(bits);
#else
    /* The top five bits of a de Bruijn sequence tell how far it was shifted. */
    static const uint8_t position[32] = {0,  1,  28, 2,  29, 14, 24, 3, 30, 22, 20,
                                         15, 25, 17, 4,  8,  31, 27, 13, 23, 21, 19,
                                         16, 7,  26, 12, 18, 6,  11, 5,  10, 9};
    return position[(bits & -bits) * 0x077CB531u >> 27];
#endif
}

/* Returns the number of interior pixels, which the caller still has to count. */
HLAC_INLINE uint32_t hlac_count_sparse(const hlac_sparse *job, int32_t width) {
    const hlac_u32 *above = job->rows.up, *row = job->rows.middle, *below = job->rows.down;
    uint8_t *tally = job->tally;
    uint32_t interior_pixels = 0;
    for (int32_t i = hlac_words(width) - 1; i >= 0; i--) {
        uint32_t middle = row[i];
        if (!middle) continue;
        uint32_t up = above[i], down = below[i], solid = up & middle & down;
        uint32_t interior = solid & solid << 1 & solid >> 1, edge = middle ^ interior;
        /* More than 16 bits cannot avoid overlapping when the halves are folded. */
        if (HLAC_RARELY(edge & edge >> 16) && hlac_add_bits(0, edge) > HLAC_BUSY_WORD) {
            hlac_count_word(job->counts, &job->rows, i, middle, 1);
            continue;
        }
        interior_pixels = hlac_add_bits(interior_pixels, interior);
        if (middle & 1) {
            hlac_tally(job, tally, up << 1 | above[i - 1] >> 31, middle << 1 | row[i - 1] >> 31,
                       down << 1 | below[i - 1] >> 31);
        }
        if (middle >> 31) {
            hlac_tally(job, tally, up >> 30 | above[i + 1] << 2, middle >> 30 | row[i + 1] << 2,
                       down >> 30 | below[i + 1] << 2);
        }
        for (edge = edge << 1 >> 2; edge; edge &= edge - 1) {
            uint32_t x = hlac_lowest_bit(edge);
            hlac_tally(job, tally, up >> x, middle >> x, down >> x);
        }
    }
    return interior_pixels;
}

/* Moves a tally into the counts. A mask matches every neighbourhood that contains it, so each cell
 * gathers its supersets, one bit of the code at a time, in 16-bit halves of the scratch words. */
HLAC_APART void hlac_fold_tally(hlac_state *state, hlac_node *node) {
    hlac_u32 *sums = HLAC_AT(hlac_u32, state, state->scratch);
    hlac_u32 *counts = HLAC_AT(hlac_u32, state, node->b);
    for (int32_t i = 0; i < 64; i++) {
        hlac_u32 *cells = HLAC_AT(hlac_u32, state, node->c + HLAC_c) + i + (i & 32);
        uint32_t odd = *cells >> 8 & HLAC_EVEN_BYTES, even = (*cells & HLAC_EVEN_BYTES) + odd;
        sums[2 * i] = even + (even >> 16);
        sums[2 * i + 1] = odd + (odd >> 16);
        *cells = 0;
    }
    for (int32_t span = 2; span < 128; span *= 2) {
        for (hlac_u32 *at = sums; at != sums + 128; at += span) {
            for (hlac_u32 *end = at + span; at != end; at += 2) {
                at[0] += at[span];
                at[1] += at[span + 1];
            }
        }
    }
    for (int32_t mask = 0; mask < HLAC_MASKS; mask++) {
        uint32_t code = hlac_mask_codes[mask], cell = (code & 127) | (code & HLAC_e) >> 1;
        uint32_t pair = sums[(cell >> 1 & ~1u) | (cell & 1)];
        counts[mask] += (uint32_t)node->d + (cell & 2 ? pair >> 16 : pair & 0xFFFF);
    }
    node->d = 0;
}

#endif

HLAC_INLINE void hlac_count(hlac_state *state, hlac_node *node, hlac_rows rows) {
    hlac_u32 *counts = HLAC_AT(hlac_u32, state, node->b);
#ifdef HLAC_WIDE
    if (node->a == 1) {
        hlac_count_dense(counts, &rows, node->width, 1);
        return;
    }
#else
    if (node->a == 1) {
        hlac_sparse job = {rows, counts, HLAC_AT(uint8_t, state, node->c)};
        node->d += (int32_t)hlac_count_sparse(&job, node->width);
        return;
    }
#endif
    hlac_count_dense(counts, &rows, node->width, node->a);
}

#endif

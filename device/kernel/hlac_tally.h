/* The sparse way to count masks, for cores without popcount. A pixel with eight foreground
 * neighbours matches every mask, so those are counted a word at a time. Each other pixel goes into
 * a tally of 3x3 neighbourhoods, which is turned into counts at the end. */
#ifndef HLAC_TALLY_H
#define HLAC_TALLY_H

#include "hlac_count.h"

/* A neighbourhood's code has three bits for each of the upper, lower and middle rows. The centre,
 * bit 7, is always set, so two planes interleave their one-byte tallies in 512 bytes. */
#define HLAC_CODE(mask, one, other) HLAC_BIT_c | HLAC_BIT_##one | HLAC_BIT_##other,
static const uint16_t hlac_mask_codes[HLAC_MASK_COUNT] = {HLAC_EACH_MASK(HLAC_CODE)};

/* Above this many boundary pixels in a word, the dense way is cheaper. */
#define HLAC_BUSY_WORD 19

/* A tally's cells count down from 255; one that passes zero has seen 256 pixels. */
HLAC_APART void hlac_carry_tally(const uint8_t *tally, const hlac_node *node, uint32_t code) {
    hlac_u32 *counts = HLAC_AT(hlac_u32, tally, node->as.count.counts - node->as.count.tally);
    for (int32_t mask = 0; mask < HLAC_MASK_COUNT; mask++) {
        if (!(hlac_mask_codes[mask] & ~code)) counts[mask] += 256;
    }
}

/* Tallies the neighbourhood in the low three bits of each row. */
HLAC_INLINE void hlac_tally(const hlac_node *node, uint8_t *tally, uint32_t up, uint32_t middle,
                            uint32_t down) {
#ifdef HLAC_ARM_DSP
    uint32_t code;
    __asm__("and %0, %1, #7\n\tbfi %0, %2, #3, #3\n\tbfi %0, %3, #6, #3"
            : "=&r"(code)
            : "r"(up), "r"(down), "r"(middle));
#else
    uint32_t code = (up & 7) | (down & 7) << 3 | (middle & 7) << 6;
#endif
    int32_t left = tally[code] - 1;
    tally[code] = (uint8_t)left;
    if (HLAC_RARELY(left < 0)) hlac_carry_tally(tally, node, code);
}

/* The boundary pixels of a word that are still to be tallied, in whichever bit order lets the core
 * find the next fastest. hlac_next_edge takes one out and returns how far on it lies. */
#ifdef HLAC_ARM_DSP
HLAC_INLINE uint32_t hlac_edge_queue(uint32_t bits) {
    __asm__("rbit %0, %0" : "+r"(bits));
    return bits;
}

HLAC_INLINE uint32_t hlac_next_edge(uint32_t *queue) {
    uint32_t distance = (uint32_t)__builtin_clz(*queue);
    *queue = *queue << distance & 0x7FFFFFFFu;
    return distance;
}
#else
HLAC_INLINE uint32_t hlac_edge_queue(uint32_t bits) { return bits; }

HLAC_INLINE uint32_t hlac_next_edge(uint32_t *queue) {
    /* The top five bits of a de Bruijn sequence tell how far it was shifted. */
    static const uint8_t position[32] = {0,  1,  28, 2,  29, 14, 24, 3,  30, 22, 20,
                                         15, 25, 17, 4,  8,  31, 27, 13, 23, 21, 19,
                                         16, 7,  26, 12, 18, 6,  11, 5,  10, 9};
    uint32_t distance = position[(*queue & -*queue) * 0x077CB531u >> 27];
    *queue = (*queue >> distance) - 1;
    return distance;
}
#endif

/* The rows above and below lie `to_up` and `to_down` bytes from `row`. */
HLAC_INLINE void hlac_count_sparse(hlac_node *node, uint8_t *tally, const hlac_u32 *row,
                                   int32_t to_up, int32_t to_down) {
#define HLAC_UP(i) HLAC_AT(const hlac_u32, row, to_up)[i]
#define HLAC_DOWN(i) HLAC_AT(const hlac_u32, row, to_down)[i]
    const hlac_u32 *first = row;
    row += hlac_words(node->width);
    do {
        uint32_t middle = *--row;
        HLAC_HOLD(row);
        if (!middle) continue;
        uint32_t up = HLAC_UP(0), down = HLAC_DOWN(0), solid = up & middle & down;
        uint32_t interior = solid & solid << 1 & solid >> 1, edge = middle ^ interior;
        /* More than 16 bits cannot avoid overlapping when the halves are folded. */
        if (HLAC_RARELY(edge & edge >> 16) && hlac_add_bits(0, edge) > HLAC_BUSY_WORD) {
            HLAC_HOLD(row);
            hlac_rows rows = {HLAC_AT(const hlac_word, row, to_up),
                              HLAC_AT(const hlac_word, row, 0),
                              HLAC_AT(const hlac_word, row, to_down)};
            hlac_count_word(HLAC_AT(hlac_u32, tally, node->as.count.counts - node->as.count.tally),
                            &rows, 0, middle, 1);
            continue;
        }
        if (interior)
            node->as.count.interior =
                (int32_t)hlac_add_bits((uint32_t)node->as.count.interior, interior);
        /* The first and last pixels have neighbours in other words. */
        if (middle & 1) {
            HLAC_HOLD(row);
            hlac_tally(node, tally, HLAC_UP(-1) >> 31 | up << 1, row[-1] >> 31 | middle << 1,
                       HLAC_DOWN(-1) >> 31 | down << 1);
        }
        if (middle >> 31) {
            HLAC_HOLD(row);
            hlac_tally(node, tally, up >> 30 | HLAC_UP(1) << 2, middle >> 30 | row[1] << 2,
                       down >> 30 | HLAC_DOWN(1) << 2);
        }
        edge = edge << 1 >> 2;
        if (!edge) continue;
        edge = hlac_edge_queue(edge);
        do {
            uint32_t distance = hlac_next_edge(&edge);
            up >>= distance, middle >>= distance, down >>= distance;
            hlac_tally(node, tally, up, middle, down);
        } while (edge);
    } while (row != first);
#undef HLAC_DOWN
#undef HLAC_UP
}

HLAC_INLINE void hlac_reset_tally(hlac_state *state, hlac_node *node) {
    hlac_fill(HLAC_AT(hlac_u32, state, node->as.count.tally + HLAC_BIT_c), 32, ~0u);
    hlac_fill(HLAC_AT(hlac_u32, state, node->as.count.tally + HLAC_BIT_c + HLAC_BIT_e), 32, ~0u);
    node->as.count.interior = 0;
}

/* Moves a tally into the counts. A mask matches every neighbourhood that contains it, so each cell
 * gathers its supersets, one bit of the code at a time, in 16-bit halves of the scratch words. */
HLAC_APART void hlac_fold_tally(hlac_state *state, hlac_node *node) {
    hlac_u32 *sums = HLAC_AT(hlac_u32, state, state->scratch);
    hlac_u32 *counts = HLAC_AT(hlac_u32, state, node->as.count.counts);
    for (int32_t i = 0; i < 64; i++) {
        uint32_t cells = ~HLAC_AT(hlac_u32, state, node->as.count.tally + HLAC_BIT_c)[i + (i & 32)];
        uint32_t odd = cells >> 8 & HLAC_EVEN_BYTES, even = (cells & HLAC_EVEN_BYTES) + odd;
        sums[2 * i] = even + (even >> 16);
        sums[2 * i + 1] = odd + (odd >> 16);
    }
    for (int32_t span = 2; span < 128; span *= 2) {
        for (hlac_u32 *at = sums; at != sums + 128; at += span) {
            hlac_u32 *end = at + span;
            do {
                at[0] += at[span];
                at[1] += at[span + 1];
            } while ((at += 2) != end);
        }
    }
    for (int32_t mask = 0; mask < HLAC_MASK_COUNT; mask++) {
        uint32_t code = hlac_mask_codes[mask], cell = (code & 127) | (code & HLAC_BIT_e) >> 1;
        uint32_t pair = sums[(cell >> 1 & ~1u) | (cell & 1)];
        counts[mask] += (uint32_t)node->as.count.interior + (cell & 2 ? pair >> 16 : pair & 0xFFFF);
    }
    hlac_reset_tally(state, node);
}

#endif

/* A locator's cell features, from the rows that the rings of its planes and tones still hold. */
#ifndef HLAC_CELLS_H
#define HLAC_CELLS_H

#include "hlac_rings.h"

#define HLAC_LOW_PAIRS 0x33333333u
#define HLAC_LOW_NIBBLES 0x0F0F0F0Fu

enum { HLAC_AREA, HLAC_OUTLINE, HLAC_DIAGONALS };

/* Sums for the even and the odd cells of a word. */
typedef struct {
    uint32_t even, odd;
} hlac_lanes;

/* Adds the set bits in each pair to nibbles. For now, `even` takes the odd pairs too. */
HLAC_INLINE void hlac_add_pair_sums(hlac_lanes *nibbles, uint32_t bits) {
    uint32_t pairs = bits - (bits >> 1 & 0x55555555u);
    nibbles->even += pairs;
    nibbles->odd += pairs >> 2 & HLAC_LOW_PAIRS;
}

/* One amount in each 2x2 block of two rows, a nibble each. */
HLAC_INLINE hlac_lanes hlac_block_sums(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    hlac_lanes nibbles = {0, 0};
    hlac_add_pair_sums(&nibbles, a);
    hlac_add_pair_sums(&nibbles, b);
    hlac_add_pair_sums(&nibbles, c);
    hlac_add_pair_sums(&nibbles, d);
    nibbles.even -= nibbles.odd << 2;
    return nibbles;
}

/* Gives one amount of two rows to a band. Blocks are cells if `side` is 2. Otherwise they are
 * added, four pixels to a byte, to the first two phases. */
HLAC_INLINE void hlac_keep_amount(hlac_band *band, int32_t amount, hlac_lanes nibbles,
                                  int32_t side) {
    hlac_u32 *phase = HLAC_AT(hlac_u32, band->amounts + amount, 0);
    uint32_t even = nibbles.even, odd = nibbles.odd;
    if (side == 2) {
        phase[0] = even & HLAC_LOW_NIBBLES;
        phase[HLAC_FEATURES_PER_PLANE] = odd & HLAC_LOW_NIBBLES;
        phase[2 * HLAC_FEATURES_PER_PLANE] = even >> 4 & HLAC_LOW_NIBBLES;
        phase[3 * HLAC_FEATURES_PER_PLANE] = odd >> 4 & HLAC_LOW_NIBBLES;
        return;
    }
    /* Only the diagonals can reach 16 in two blocks: a full row cannot fail all along itself. */
    if (amount != HLAC_DIAGONALS) {
        even += odd;
        odd = 0;
    }
    hlac_u32 *second = phase + HLAC_FEATURES_PER_PLANE;
    *phase += (even & HLAC_LOW_NIBBLES) + (odd & HLAC_LOW_NIBBLES);
    *second += (even >> 4 & HLAC_LOW_NIBBLES) + (odd >> 4 & HLAC_LOW_NIBBLES);
}

/* Counts the two middle ones of four rows: their pixels, and those at which each run fails. */
HLAC_INLINE void hlac_count_two_rows(hlac_band *band, const hlac_u32 *word, const int32_t *rows,
                                     uint32_t inside, int32_t side) {
    const hlac_u32 *upper = HLAC_AT(const hlac_u32, word, rows[1]);
    const hlac_u32 *lower = HLAC_AT(const hlac_u32, word, rows[2]);
    uint32_t a = *upper & inside, b = *lower & inside;
    if (side != 2 && !(a | b)) return;
#define HLAC_WEST(row) (row[0] << 1 | row[-1] >> 31)
#define HLAC_EAST(row) (row[0] >> 1 | row[1] << 31)
    uint32_t a_west = HLAC_WEST(upper), a_east = HLAC_EAST(upper);
    uint32_t b_west = HLAC_WEST(lower), b_east = HLAC_EAST(lower);
    const hlac_u32 *above = HLAC_AT(const hlac_u32, word, rows[0]);
    const hlac_u32 *below = HLAC_AT(const hlac_u32, word, rows[3]);
    hlac_lanes outline = hlac_block_sums(a & ~(a_west & a_east), b & ~(b_west & b_east),
                                         a & ~(*above & b), b & ~(a & *below));
    hlac_keep_amount(band, HLAC_OUTLINE, outline, side);
    hlac_lanes diagonals =
        hlac_block_sums(a & ~(HLAC_WEST(above) & b_east), a & ~(HLAC_EAST(above) & b_west),
                        b & ~(a_west & HLAC_EAST(below)), b & ~(a_east & HLAC_WEST(below)));
    hlac_keep_amount(band, HLAC_DIAGONALS, diagonals, side);
    hlac_keep_amount(band, HLAC_AREA, hlac_block_sums(a, b, 0, 0), side);
#undef HLAC_EAST
#undef HLAC_WEST
}

/* Counts the cells of one word into the band. `word` is the state's address, moved on by as many
 * words; `inside` marks the pixels that belong to a cell. */
HLAC_APART void hlac_locate_count(hlac_band *band, const hlac_u32 *word, uint32_t inside,
                                  int32_t side) {
    if (side == 2) {
        hlac_count_two_rows(band, word, band->rows, inside, 2);
        return;
    }
    hlac_u32 *first = HLAC_AT(hlac_u32, band->amounts, 0);
    hlac_u32 *second = first + HLAC_FEATURES_PER_PLANE;
    first[0] = first[1] = first[2] = second[0] = second[1] = second[2] = 0;
    const int32_t *rows = band->rows + side;
    const int32_t *top = band->rows;
    do {
        rows -= 2;
        HLAC_HOLD(rows);
        HLAC_HOLD(band); /* the sums are better left in memory than spilt there */
        hlac_count_two_rows(band, word, rows, inside, 4);
    } while (rows != top);
    if (side == 8) { /* the two phases are halves of one cell */
        for (int32_t k = 0; k < HLAC_FEATURES_PER_PLANE; k++) first[k] += second[k];
    }
}

/* Finds a plane's rows for the newest row of cells, or for the one before if `age` is 1. */
HLAC_APART void hlac_locate_find_band(hlac_state *state, const hlac_cellplane *plane,
                                      hlac_band *band, int32_t age) {
    const hlac_node *node = HLAC_NODE(plane->node);
    int32_t side = 1 << plane->shift, pitch = node->pitch, ring = node->ring;
    int32_t at = hlac_ring_back(node, node->newest, plane->back + age * side);
    int32_t ring_end = ring + node->ring_bytes, *row = band->rows;
    do {
        *row++ = at;
        at = at + pitch == ring_end ? ring : at + pitch;
    } while (row != band->rows + side + 2);
    band->word = -1;
}

/* The place in each tone's ring of the row after the one at `slot`. */
HLAC_INLINE int32_t hlac_next_tone_slot(const hlac_locator *locator, int32_t slot) {
    slot += locator->tone_pitch;
    return slot == locator->tone_ring_bytes ? 0 : slot;
}

/* Makes ready for hlac_locate_features. The bands are at the start of the scratch. */
HLAC_INLINE void hlac_find_bands(hlac_state *state, const hlac_locator *locator) {
    const hlac_cellplane *planes = HLAC_AT(hlac_cellplane, state, locator->planes);
    hlac_band *bands = HLAC_AT(hlac_band, state, state->scratch);
    for (int32_t k = 0; k < state->plane_count; k++) {
        hlac_locate_find_band(state, planes + k, bands + k, 1);
    }
}

/* Writes the features of one cell of the row before the newest. A word is counted only once for
 * all its cells, if they are asked for in turn. */
HLAC_APART void hlac_locate_features(hlac_state *state, const hlac_locator *locator, int32_t column,
                                     uint8_t *restrict out) {
    const hlac_cellplane *plane = HLAC_AT(hlac_cellplane, state, locator->planes);
    hlac_band *band = HLAC_AT(hlac_band, state, state->scratch);
    for (const hlac_band *end = band + state->plane_count; band != end; band++, plane++) {
        int32_t shift = plane->shift, x = column << shift;
        if (band->word != x >> 5) {
            band->word = x >> 5;
            hlac_locate_count(band, HLAC_AT(hlac_u32, state, 0) + band->word, ~0u, 1 << shift);
        }
        int32_t phase = (x & 7) >> shift, scale = 6 - 2 * shift;
        const uint8_t *amount =
            HLAC_AT(uint8_t, band->amounts + HLAC_FEATURES_PER_PLANE * phase, x >> 3 & 3);
        *out++ = (uint8_t)(amount[4 * HLAC_AREA] << 1 << scale);
        *out++ = (uint8_t)(amount[4 * HLAC_OUTLINE] << scale);
        *out++ = (uint8_t)(amount[4 * HLAC_DIAGONALS] << scale);
    }
    const hlac_celltone *tone = HLAC_AT(hlac_celltone, state, locator->tones);
    const uint8_t *cell = HLAC_AT(uint8_t, state, locator->tone_slot + column);
    for (const uint8_t *end = out + locator->tone_count; out != end; tone++) {
        *out++ = cell[tone->ring];
    }
}

#endif

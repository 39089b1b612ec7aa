/* A locator's cell features, from the rows that the rings of its planes and tones still hold. */
#ifndef HLAC_CELLS_H
#define HLAC_CELLS_H

#include "hlac_rings.h"

#define HLAC_LOW_PAIRS 0x33333333u
#define HLAC_LOW_NIBBLES 0x0F0F0F0Fu

enum { HLAC_AREA, HLAC_OUTLINE, HLAC_DIAGONALS };

/* The number of set bits in each pair of bits. */
HLAC_INLINE uint32_t hlac_pair_sums(uint32_t bits) { return bits - (bits >> 1 & 0x55555555u); }

/* Running sums for the even and the odd cells of a word. Cells 2 pixels wide have a nibble each.
 * Wider ones are summed 4 pixels to a byte. */
typedef struct {
    uint32_t even, odd;
} hlac_lanes;

HLAC_INLINE void hlac_add_to_lanes(hlac_lanes *lanes, uint32_t one, uint32_t other, int is_narrow) {
    one = hlac_pair_sums(one);
    other = hlac_pair_sums(other);
    uint32_t even = (one & HLAC_LOW_PAIRS) + (other & HLAC_LOW_PAIRS);
    uint32_t odd = (one >> 2 & HLAC_LOW_PAIRS) + (other >> 2 & HLAC_LOW_PAIRS);
    if (!is_narrow) {
        uint32_t fours = even + odd;
        even = fours & HLAC_LOW_NIBBLES;
        odd = fours >> 4 & HLAC_LOW_NIBBLES;
    }
    lanes->even += even;
    lanes->odd += odd;
}

/* Adds one row of a word: its `centres`, and those of them at which each straight run fails. */
HLAC_INLINE void hlac_add_cell_row(hlac_lanes *lanes, uint32_t centres, const hlac_u32 *up,
                                   const hlac_u32 *middle, const hlac_u32 *down, int is_narrow) {
#define HLAC_WEST(row) (row[0] << 1 | row[-1] >> 31)
#define HLAC_EAST(row) (row[0] >> 1 | row[1] << 31)
    hlac_add_to_lanes(&lanes[HLAC_AREA], centres, 0, is_narrow);
    hlac_add_to_lanes(&lanes[HLAC_OUTLINE], centres & ~(HLAC_WEST(middle) & HLAC_EAST(middle)),
                      centres & ~(*up & *down), is_narrow);
    hlac_add_to_lanes(&lanes[HLAC_DIAGONALS], centres & ~(HLAC_WEST(up) & HLAC_EAST(down)),
                      centres & ~(HLAC_EAST(up) & HLAC_WEST(down)), is_narrow);
#undef HLAC_EAST
#undef HLAC_WEST
}

/* Sets one of the three amounts in each phase of a band. */
HLAC_INLINE void hlac_set_amount(hlac_u32 *amount, hlac_lanes lanes, int32_t side) {
    if (side == 2) {
        amount[0] = lanes.even & HLAC_LOW_NIBBLES;
        amount[HLAC_FEATURES_PER_PLANE] = lanes.odd & HLAC_LOW_NIBBLES;
        amount[2 * HLAC_FEATURES_PER_PLANE] = lanes.even >> 4 & HLAC_LOW_NIBBLES;
        amount[3 * HLAC_FEATURES_PER_PLANE] = lanes.odd >> 4 & HLAC_LOW_NIBBLES;
    } else {
        amount[0] = side == 4 ? lanes.even : lanes.even + lanes.odd;
        amount[HLAC_FEATURES_PER_PLANE] = lanes.odd;
    }
}

HLAC_INLINE void hlac_count_band(hlac_band *band, const hlac_u32 *word, uint32_t inside,
                                 int32_t side, int is_narrow) {
    hlac_lanes lanes[HLAC_FEATURES_PER_PLANE] = {{0, 0}, {0, 0}, {0, 0}};
    const int32_t *row = band->rows + side;
    do {
        const hlac_u32 *middle = HLAC_AT(const hlac_u32, word, row[0]);
        if (!*middle) continue;
        hlac_add_cell_row(lanes, *middle & inside, HLAC_AT(const hlac_u32, word, row[-1]), middle,
                          HLAC_AT(const hlac_u32, word, row[1]), is_narrow);
    } while (--row != band->rows);
    hlac_u32 *amounts = HLAC_AT(hlac_u32, band->amounts, 0);
    hlac_set_amount(amounts + HLAC_AREA, lanes[HLAC_AREA], side);
    hlac_set_amount(amounts + HLAC_OUTLINE, lanes[HLAC_OUTLINE], side);
    hlac_set_amount(amounts + HLAC_DIAGONALS, lanes[HLAC_DIAGONALS], side);
}

/* Counts the cells of one word into the band. `word` is the state's address, moved on by as many
 * words; `inside` marks the pixels that belong to a cell. */
HLAC_APART void hlac_locate_count(hlac_band *band, const hlac_u32 *word, uint32_t inside,
                                  int32_t side) {
    if (side == 2) hlac_count_band(band, word, inside, 2, 1);
    else hlac_count_band(band, word, inside, side == 4 ? 4 : 8, 0);
}

/* Finds a plane's rows for the newest row of cells, or for the one before if `age` is 1. */
HLAC_APART void hlac_locate_find_band(hlac_state *state, const hlac_cellplane *plane,
                                      hlac_band *band, int32_t age) {
    const hlac_node *node = HLAC_NODE(plane->node);
    int32_t side = 1 << plane->shift;
    int32_t at = hlac_ring_back(node, node->newest, plane->back + age * side);
    for (int32_t k = 0; k < side + 2; k++, at = hlac_ring_next(node, at)) band->rows[k] = at;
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
        const uint8_t *amount = HLAC_AT(uint8_t, band->amounts + HLAC_FEATURES_PER_PLANE * phase, 0);
        amount += x >> 3 & 3;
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

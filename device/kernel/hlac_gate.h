/* A locator's gate. It is linear, so planes add to its sums directly, and blank words add nothing. */
#ifndef HLAC_GATE_H
#define HLAC_GATE_H

#include "hlac_cells.h"

/* `total` plus the four bytes of a word. */
HLAC_INLINE uint32_t hlac_add_bytes(uint32_t total, uint32_t bytes) {
#ifdef HLAC_ARM_DSP
    __asm__("usada8 %0, %1, %2, %0" : "+r"(total) : "r"(bytes), "r"(0));
    return total;
#else
    uint32_t halves = (bytes & HLAC_EVEN_BYTES) + (bytes >> 8 & HLAC_EVEN_BYTES);
    return total + (halves * 0x00010001u >> 16);
#endif
}

/* Adds the word that a band has counted to the gate's `sums` and to the plane's `totals`. */
HLAC_APART void hlac_locate_weigh(const hlac_band *band, const hlac_cellplane *plane,
                                  hlac_i32 *restrict sums, hlac_u32 *restrict totals) {
    const hlac_u32 *amounts = HLAC_AT(const hlac_u32, band->amounts, 0);
    const int32_t *weights = plane->weights, phases = 8 >> plane->shift;
    for (const hlac_i32 *end = sums + phases; sums != end; sums++) {
        uint32_t area = *amounts++, outline = *amounts++, diagonals = *amounts++;
        if (!area) continue;
        totals[HLAC_AREA] = hlac_add_bytes(totals[HLAC_AREA], area);
        totals[HLAC_OUTLINE] = hlac_add_bytes(totals[HLAC_OUTLINE], outline);
        totals[HLAC_DIAGONALS] = hlac_add_bytes(totals[HLAC_DIAGONALS], diagonals);
        hlac_i32 *sum = sums;
#define HLAC_WEIGH(k)                                                                              \
    if (area >> 8 * k & 255) {                                                                     \
        *sum += weights[HLAC_AREA] * (int32_t)(area >> 8 * k & 255) +                              \
                weights[HLAC_OUTLINE] * (int32_t)(outline >> 8 * k & 255) +                        \
                weights[HLAC_DIAGONALS] * (int32_t)(diagonals >> 8 * k & 255);                     \
    }                                                                                              \
    sum += phases;
        HLAC_FOUR_TIMES(HLAC_WEIGH)
#undef HLAC_WEIGH
    }
}

HLAC_INLINE int hlac_is_blank(const hlac_band *band, const hlac_u32 *word, int32_t side) {
    uint32_t any = 0;
    const int32_t *row = band->rows + side;
    do {
        any |= *HLAC_AT(const hlac_u32, word, row[0]) | *HLAC_AT(const hlac_u32, word, row[-1]);
    } while ((row -= 2) != band->rows);
    return !any;
}

HLAC_APART void hlac_locate_gate_plane(hlac_state *state, const hlac_cellplane *plane,
                                       int32_t columns, hlac_u32 *totals) {
    hlac_band *band = HLAC_AT(hlac_band, state, state->scratch);
    hlac_i32 *sums = HLAC_AT(hlac_i32, band, sizeof *band);
    const hlac_u32 *word = HLAC_AT(hlac_u32, state, 0);
    int32_t side = 1 << plane->shift, cells = 32 >> plane->shift;
    hlac_locate_find_band(state, plane, band, 0);
    for (int32_t left = columns * side; left > 0; left -= 32, word++, sums += cells) {
        if (hlac_is_blank(band, word, side)) continue;
        hlac_locate_count(band, word, left < 32 ? (1u << left) - 1 : ~0u, side);
        hlac_locate_weigh(band, plane, sums, totals);
    }
}

/* Adds the tones to the planes' sums, and sets a bit of `open` for each cell that passes. */
HLAC_APART void hlac_locate_gate_tones(hlac_state *state, const hlac_locator *locator,
                                       int32_t columns, hlac_u32 *open) {
    const hlac_celltone *tones = HLAC_AT(hlac_celltone, state, locator->tones);
    const hlac_i32 *sums = HLAC_AT(hlac_i32, state, state->scratch + (int32_t)sizeof(hlac_band));
    int32_t slot = hlac_next_tone_slot(locator, locator->tone_slot);
#define HLAC_TONE(k)                                                                               \
    const uint8_t *row##k = HLAC_AT(uint8_t, state, tones[k].ring + slot);                         \
    const int32_t weight##k = tones[k].weight;
    HLAC_FOUR_TIMES(HLAC_TONE)
#undef HLAC_TONE
    uint32_t shut = ~0u; /* each sum's sign */
    for (int32_t x = columns; x;) {
        do {
            x--;
            int32_t sum = sums[x] + weight0 * row0[x] + weight1 * row1[x] + weight2 * row2[x] +
                          weight3 * row3[x];
            shut = shut << 1 | (uint32_t)sum >> 31;
        } while (x & 31);
        open[x >> 5] = ~shut;
    }
}

/* Writes the newest row's open cells, and their neighbours to either side, as bits. */
HLAC_INLINE void hlac_gate_row(hlac_state *state, const hlac_locator *locator, int32_t columns,
                               hlac_u32 *out) {
    const hlac_cellplane *planes = HLAC_AT(hlac_cellplane, state, locator->planes);
    hlac_u32 *totals = HLAC_AT(hlac_u32, state, state->counts);
    hlac_u32 *sums = HLAC_AT(hlac_u32, state, state->scratch + (int32_t)sizeof(hlac_band));
    hlac_fill(sums, columns, (uint32_t)locator->gate_bias);
    for (int32_t k = 0; k < state->plane_count; k++) {
        hlac_locate_gate_plane(state, planes + k, columns, totals + HLAC_FEATURES_PER_PLANE * k);
    }
    hlac_locate_gate_tones(state, locator, columns, out);

    int32_t last = (columns - 1) >> 5;
    uint32_t before = 0;
    for (int32_t i = 0; i <= last; i++) {
        uint32_t here = out[i];
        out[i] = here | here << 1 | here >> 1 | before >> 31 | out[i + 1] << 31;
        before = here;
    }
    out[last] &= ~0u >> (-columns & 31);
}

#endif

/* Counting the masks centred in each tile of a grid. */
#ifndef HLAC_TILES_H
#define HLAC_TILES_H

#include "hlac_count.h"

/* Adds one row of pixels to the counts of one row of tiles. */
HLAC_INLINE void hlac_tiles_count_row(hlac_u32 *counts, const hlac_rows *rows, int32_t width,
                                      const hlac_tiling *tiling, int32_t displacement) {
    int32_t x = tiling->left, tile_width = tiling->tile_width, tile_end = x + tile_width;
    int32_t end = x + tile_width * tiling->columns;
    if (end > width) end = width;
    while (x < end) {
        int32_t i = x >> HLAC_WORD_SHIFT, word_start = i << HLAC_WORD_SHIFT;
        int32_t word_end = word_start + HLAC_WORD_BITS;
        hlac_word rest = rows->middle[i] & ~(hlac_word)0 << (x - word_start);
        /* The tiles that end within this word take their centres from it in turn. */
        for (; tile_end < word_end; tile_end += tile_width, counts += HLAC_MASK_COUNT) {
            if (!rest) continue;
            hlac_word beyond = rest & ~(hlac_word)0 << (tile_end - word_start);
            if (rest != beyond) hlac_count_word(counts, rows, i, rest ^ beyond, displacement);
            rest = tile_end < end ? beyond : 0;
        }
        if (rest) hlac_count_word(counts, rows, i, rest, displacement);
        x = word_end;
    }
}

HLAC_APART void hlac_tiles_step(hlac_state *state, hlac_node *node) {
    const hlac_tiling *tiling = HLAC_AT(hlac_tiling, state, node->as.tiles.tiling);
    int32_t y = node->seen++ - tiling->rows_before;
    if (y <= 0) node->as.tiles.tile_row = 0;
    else if (y == (node->as.tiles.tile_row + 1) * tiling->tile_height) node->as.tiles.tile_row++;
    if (y < 0 || node->as.tiles.tile_row >= tiling->rows) return;

    hlac_rows rows = hlac_bits_in(state, node, node->as.tiles.displacement);
    hlac_u32 *counts = HLAC_AT(hlac_u32, state, node->as.tiles.counts);
    counts += HLAC_MASK_COUNT * tiling->columns * node->as.tiles.tile_row;
    hlac_tiles_count_row(counts, &rows, node->width, tiling, node->as.tiles.displacement);
}

#endif

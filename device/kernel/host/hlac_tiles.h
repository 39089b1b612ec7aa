/* For training from dots: a COUNT node that keeps 25 counts for each square tile of its plane.
 * a: displacement; b: @ counts; c: log2 of a tile's side, at most a word; d: tiles in a row. */
#ifndef HLAC_TILES_H
#define HLAC_TILES_H

#include "../hlac_count.h"

#define HLAC_TILES (HLAC_COUNT + 1)

HLAC_APART void hlac_count_tiles(hlac_state *state, hlac_node *node, const hlac_rows *rows) {
    if (!(HLAC_AT(hlac_node, state, node->parent)->seen >> node->a & 1)) return;
    hlac_u32 *counts = HLAC_AT(hlac_u32, state, node->b);
    counts += HLAC_MASKS * node->d * (node->seen++ >> node->c);
    int32_t side = 1 << node->c;
    hlac_word tile = ~(hlac_word)0 >> (HLAC_WORD_BITS - side);
    for (int32_t x = 0; x < node->width; x += side, counts += HLAC_MASKS) {
        int32_t i = x >> HLAC_WORD_SHIFT;
        hlac_word centres = rows->middle[i] & tile << (x & (HLAC_WORD_BITS - 1));
        if (centres) hlac_count_word(counts, rows, i, centres, node->a);
    }
}

#endif
